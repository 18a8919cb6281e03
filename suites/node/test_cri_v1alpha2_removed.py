import pytest

from kubematrix.parts.grpc_services import old_runtime
from kubematrix.parts.own_node import Exited

from .own import OWN_NODE

SOCKET = "/run/old-runtime.sock"


@pytest.mark.behaviour(
    "node/cri-v1alpha2-removed",
    default="1.26",
    **OWN_NODE,
    breaking=True,
    remedy="Upgrade containerd to 1.6 or later first. A Node's status.nodeInfo.containerRuntimeVersion tells.",
    docs="https://kep.k8s.io/2040",
    seconds=6,
)
def test_cri_v1alpha2_removed(cluster, node, observed):
    """The kubelet MUST exit, without trying CRI v1alpha2, if its runtime speaks only that."""
    cluster.stand_in("a container runtime")
    with old_runtime(node.machine, SOCKET) as calls:
        node.launch(flags={"container-runtime-endpoint": f"unix://{SOCKET}"})
        try:
            node.until("the kubelet to call the runtime", lambda: len(calls))
        except Exited as exited:
            if not calls:
                assert "CRI v1 runtime API" in exited.log and "Unimplemented" in exited.log, exited
                return observed.present()
    return observed.absent("it asks for the runtime's version in v1alpha2")
