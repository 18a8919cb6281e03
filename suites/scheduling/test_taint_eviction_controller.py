import pytest

from kubematrix.parts.fake_nodes import fake_nodes, taint_keys
from kubematrix.parts.measured_components import measured_controllers
from kubematrix.testing import Flags, dig

from ..storage.setups import spare

EVICTING = {"key": "kubematrix.test/evicting", "effect": "NoExecute"}
CORDONED = "node.kubernetes.io/unschedulable"


@pytest.mark.behaviour(
    "scheduling/taint-eviction-controller",
    gate="SeparateTaintEvictionController",
    default="1.29",
    stable="1.34",
    needs=["controllers", "cluster-changes", "binaries", "flags"],
    setup=spare,
    breaking=True,
    affects=Flags(
        "kube-controller-manager",
        ("controllers",),
        r"(?!.*(\*|taint-eviction-controller))(.*,)?node-?lifecycle(-controller)?(,.*)?",
    ),
    harm="differs",
    remedy="Add taint-eviction-controller to a --controllers list that has no *, or NoExecute taints evict nothing.",
    docs="https://kep.k8s.io/3902",
    seconds=8,
)
def test_taint_eviction_controller(cluster, namespace, observed):
    """A NoExecute taint MUST evict nothing under the node lifecycle controller alone: that takes a further controller.

    Where the cluster knows taint-eviction-controller, it has it turned off. The control runs it.
    """

    def is_evicted(pod):
        return dig(pod, "metadata.deletionTimestamp")

    with fake_nodes(cluster, namespace) as nodes:
        (node,) = nodes.names
        namespace.create(nodes.pod("resident", nodeName=node))
        with measured_controllers(cluster, "nodelifecycle") as subject:
            cluster.patch("Node", node, {"spec": {"taints": [*nodes.placement["tolerations"], EVICTING]}})
            cluster.until("it to watch over the node", lambda: subject.total("node_collector_zone_size"), judged=False)
            for cordoned in (True, False, True, False):  # each has it act on the node again
                cluster.patch("Node", node, {"spec": {"unschedulable": cordoned}})
                cluster.wait(
                    "Node",
                    node,
                    lambda found, on=cordoned: (CORDONED in taint_keys(found)) == on,
                    "to follow",
                    judged=False,
                )
            if is_evicted(namespace.get("Pod", "resident")):
                return observed.absent("the node lifecycle controller evicts the pod")
        with measured_controllers(cluster, "nodelifecycle,taint-eviction-controller") as control:
            namespace.wait("Pod", "resident", is_evicted, "to be evicted")
    observed.affected(subject.command, control=control.command)
    return observed.present()
