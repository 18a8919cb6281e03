import pytest

from kubematrix.parts.fake_nodes import GROUP, fake_nodes
from kubematrix.testing import ObjectsWith, dig

from ..storage.volumes import GATE_ONLY, claim_of, mounting_claim, publish_capacity, wait_selected_node, waiting_class
from .placing import place

SIZE = "kubematrix.test/storage"
TEN = {"requests": {"storage": "10Gi"}}


@pytest.mark.behaviour(
    "scheduling/storage-capacity-scoring",
    gate="StorageCapacityScoring",
    alpha="1.33",
    default="1.37",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    affects=ObjectsWith("spec.storageCapacity", "true", kind="CSIDriver"),
    harm="differs",
    remedy="To fill nodes' storage one by one instead, set the shape of the scheduler's VolumeBinding plugin.",
    unverified=GATE_ONLY,
    docs="https://kep.k8s.io/4049",
    seconds=3,
)
def test_storage_capacity_scoring(cluster, namespace, observed):
    """A pod whose volume is yet to be provisioned MUST prefer the node with the most storage left.

    That node is a little busier, so pods without a volume go to the other.
    """
    driver, storage_class = waiting_class(cluster, namespace, storageCapacity=True)
    if not dig(driver, "spec.storageCapacity"):
        return observed.absent("the driver's storageCapacity is dropped")
    for size in ("11Gi", "1000Gi"):
        publish_capacity(namespace, storage_class, {GROUP: namespace.name, SIZE: size}, size)
    claims = ["first", "second", "third"]
    for claim in claims:
        namespace.create(claim_of(namespace, claim, storage_class, resources=TEN))

    with fake_nodes(cluster, namespace, 0) as nodes:
        huge = {"cpu": "1000", "memory": "1000Gi"}
        small, large = (nodes.add(resources=huge, labels={SIZE: size}) for size in ("11Gi", "1000Gi"))
        namespace.create(nodes.pod("ballast", requests={"cpu": "200", "memory": "200Gi"}, nodeName=large))
        assert place(namespace, nodes, "control", 3) == [small] * 3
        for claim in claims:
            namespace.create(nodes.pod(claim, **mounting_claim(claim)))
        chosen = {wait_selected_node(namespace, claim) for claim in claims}
        for claim in claims:
            namespace.delete("Pod", claim)
    if chosen == {small}:
        return observed.absent("the storage that is left has no say")
    assert chosen == {large}
    observed.affected(driver, control=driver | {"spec": {"storageCapacity": False}})
    return observed.present()
