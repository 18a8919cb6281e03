import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .volumes import SINGLE_POD, bind_new_volume, driverless, lacks_single_pod_mode, mounting_claim


@pytest.mark.behaviour(
    "storage/read-write-once-pod",
    gate="ReadWriteOncePod",
    alpha="1.22",
    default="1.27",
    stable="1.29",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/2485",
    seconds=4,
)
def test_read_write_once_pod(cluster, namespace, observed):
    """A second pod on a ReadWriteOncePod claim MUST stay pending until the first is gone, even on the same node.

    The control is a ReadWriteOnce claim, which two pods share.
    """
    if lacks_single_pod_mode(namespace):
        return observed.absent("there is no such access mode")
    bind_new_volume(cluster, namespace, "shared", **driverless(namespace, "shared"))
    bind_new_volume(cluster, namespace, "single", **driverless(namespace, "single"), **SINGLE_POD)
    with fake_nodes(cluster, namespace) as nodes:
        for name, claim in (("control-1", "shared"), ("control-2", "shared"), ("first", "single")):
            namespace.create(nodes.pod(name, **mounting_claim(claim)))
            nodes.wait_bound(name)
        namespace.create(nodes.pod("second", **mounting_claim("single")))
        nodes.wait_unschedulable("second", "ReadWriteOncePod")
        namespace.delete("Pod", "first", grace_seconds=0)
        nodes.wait_bound("second")
    return observed.present()
