import pytest

from kubematrix.parts.cloud_provider import UNINITIALIZED, cloud_provider
from kubematrix.parts.fake_nodes import GROUP, fake_nodes, taint_keys
from kubematrix.testing import condition

from .setups import EXTERNAL_CLOUD


@pytest.mark.behaviour(
    "cloud/uninitialized-taint",
    needs=["controllers", "node", "cluster-changes", "machines"],
    follows="control-plane",
    docs=["https://kubernetes.io/docs/tasks/administer-cluster/running-cloud-controller/", "https://kep.k8s.io/2392"],
    setup=EXTERNAL_CLOUD,
    seconds=14,
)
def test_uninitialized_taint(cluster, namespace, observed):
    """A kubelet with --cloud-provider=external MUST register a tainted Node, which takes no pod until initialized.

    Our stand-in lifts the taint and sets providerID, which says nothing of a vendor's provider.
    """
    real = {node["metadata"]["name"]: node for node in cluster.list("Node") if GROUP not in node["metadata"]["labels"]}
    for node in real.values():
        assert {"key": UNINITIALIZED, "value": "true", "effect": "NoSchedule"} in node["spec"].get("taints", [])
    with fake_nodes(cluster, namespace) as control:
        assert UNINITIALIZED not in taint_keys(cluster.get("Node", control.names[0])), "the taint isn't the kubelet's"

    namespace.create(namespace.pod("waits"))
    namespace.wait(
        "Pod", "waits", lambda pod: "taint" in condition(pod, "PodScheduled").get("message", ""), "to be kept off"
    )
    namespace.delete("Pod", "waits")
    with cloud_provider(cluster, namespace, instances=real):
        for name in real:
            cluster.wait("Node", name, lambda node: UNINITIALIZED not in taint_keys(node), "to be initialized")
        host = namespace.start(namespace.pod("runs"))["spec"]["nodeName"]

    # A kubelet reports only what has changed, so give it something to correct. A taint is a write of its own,
    # which may follow the first report.
    stale = {"status": {"conditions": [{"type": "Ready", "message": "stale"}]}}
    for _ in range(2):
        cluster.patch("Node", host, stale, subresource="status", style="strategic")
        reported = cluster.wait("Node", host, lambda node: condition(node, "Ready")["message"] != "stale", "to report")
        assert UNINITIALIZED not in taint_keys(reported), "the kubelet put the taint back"
    changed = cluster.try_patch("Node", host, {"spec": {"providerID": "other://name"}})
    assert changed.refused("spec.providerID"), changed
    return observed.present()
