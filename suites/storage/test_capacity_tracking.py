import pytest

from kubematrix.parts.fake_nodes import HOSTNAME, fake_nodes
from kubematrix.testing import dig

from ..scheduling.placing import preferring
from .volumes import CLAIM, claim_of, mounting_claim, publish_capacity, selected_node, wait_selected_node, waiting_class


@pytest.mark.behaviour(
    "storage/capacity-tracking",
    gate="CSIStorageCapacity",
    alpha="1.19",
    default="1.21",
    stable="1.24",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    remedy="Have the provisioner of a CSIDriver with storageCapacity publish its capacity, or unset the field.",
    docs="https://kep.k8s.io/1472",
    seconds=5,
)
def test_capacity_tracking(cluster, namespace, observed):
    """For a driver with storageCapacity, a pod MUST wait for a node that has room for its volume, and go there.

    The pod prefers another node, which has too little.
    """
    driver, storage_class = waiting_class(cluster, namespace, storageCapacity=True)
    namespace.create(claim_of(namespace, "data", storage_class))
    with fake_nodes(cluster, namespace, 2) as nodes:
        cramped, roomy = nodes.names
        namespace.create(nodes.pod("user", **mounting_claim("data", affinity=preferring(cramped))))
        if not dig(driver, "spec.storageCapacity"):
            assert wait_selected_node(namespace, "data") == cramped
            return observed.absent("the field is dropped, and a node is selected at once")

        nodes.wait_unschedulable("user", "did not have enough free storage")
        assert not selected_node(namespace.get(CLAIM, "data"))
        publish_capacity(namespace, storage_class, {HOSTNAME: cramped}, "1023Mi")
        publish_capacity(namespace, storage_class, {HOSTNAME: roomy}, "1Gi")
        nodes.wait_for_scheduler(roomy)  # an old scheduler tries again for a node's change, but not for a capacity's
        assert wait_selected_node(namespace, "data") == roomy
    return observed.present()
