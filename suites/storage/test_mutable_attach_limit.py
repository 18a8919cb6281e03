import pytest

from kubematrix.parts.csi_driver import csi_driver
from kubematrix.testing import dig, feature_gates

from ..node import kubelet
from .driven import try_driver

GATE, FIELD = "MutableCSINodeAllocatableCount", "nodeAllocatableUpdatePeriodSeconds"


@pytest.mark.behaviour(
    "storage/mutable-attach-limit",
    gate=GATE,
    alpha="1.33",
    default="1.35",
    stable="1.36",
    needs=["node", "machines", "cluster-changes"],
    docs="https://kep.k8s.io/4876",
    seconds=22,
)
def test_mutable_attach_limit(cluster, namespace, observed):
    """With nodeAllocatableUpdatePeriodSeconds, a CSINode's count of volumes MUST follow what the driver reports."""
    if try_driver(cluster, **{FIELD: 10}).dropped(f"spec.{FIELD}"):
        return observed.absent("the field is dropped")
    gates = feature_gates(kubelet.ask(cluster, kubelet.first_node(cluster), "metrics").text)
    if gates.get(GATE) is False or "CPUManager" in gates:  # that one went as this one came
        return observed.absent("the field is kept, but the kubelet has the gate off, or is too old for it")
    with csi_driver(cluster, namespace, spec={FIELD: 10}) as driver:

        def count():
            listed = dig(cluster.get("CSINode", driver.node), "spec.drivers", [])
            return dig([one for one in listed if one["name"] == driver.name], "[0].allocatable.count")

        for limit in (23, 7):
            driver.max_volumes = limit
            cluster.until(f"the CSINode to allow {limit} volumes", count, lambda found, limit=limit: found == limit)
    return observed.present()
