import pytest

from kubematrix.parts.own_node import own_node

from . import kubelet
from .own import OWN_NODE


@pytest.mark.behaviour(
    "node/cgroup-v1-warning",
    default="1.31",
    needs=[*OWN_NODE["needs"], "cgroup-v1"],
    follows="node",
    docs=["https://kubernetes.io/docs/concepts/architecture/cgroups/", "https://kep.k8s.io/4569"],
    seconds=10,
)
def test_cgroup_v1_warning(cluster, namespace, observed):
    """A kubelet that starts on cgroup v1 MUST warn of it in an event, and report 1 as kubelet_cgroup_version."""

    def events():
        return {event["reason"]: event["type"] for event in cluster.events(node.name)}

    with own_node(cluster, namespace) as node:
        node.start()
        # A kubelet sends its events in order, and this one comes later.
        namespace.start(node.pod("later"))
        namespace.until("an event of the pod", lambda: namespace.events("later"), judged=False)
        found = events().get("CgroupV1"), kubelet.metric(cluster, node.name, "kubelet_cgroup_version")
    if found == (None, 0):
        return observed.absent("there is neither the event nor the metric")
    assert found == ("Warning", 1)
    return observed.present()
