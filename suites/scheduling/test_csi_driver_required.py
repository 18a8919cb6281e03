import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from ..storage.volumes import GATE_ONLY, bind_new_volume, mounting_claim

FIELD = "preventPodSchedulingIfMissing"


@pytest.mark.behaviour(
    "scheduling/csi-driver-required",
    gate="VolumeLimitScaling",
    alpha="1.36",
    default="1.37",
    needs=["controllers", "cluster-changes"],
    unverified=GATE_ONLY,
    docs="https://kep.k8s.io/5030",
    seconds=3,
)
def test_csi_driver_required(cluster, namespace, observed):
    """With preventPodSchedulingIfMissing, a pod MUST wait for a node whose CSINode lists its volume's driver.

    The gate came in 1.35, and the field in 1.36. The control's driver has it false.
    """
    drivers = {}
    for claim, prevents in (("control", False), ("strict", True)):
        name = f"{claim}.{namespace.name}.test"
        drivers[claim] = cluster.create({"kind": "CSIDriver", "metadata": {"name": name}, "spec": {FIELD: prevents}})
        bind_new_volume(cluster, namespace, claim, csi={"driver": name, "volumeHandle": claim})

    with fake_nodes(cluster, namespace) as nodes:
        (node,) = nodes.names
        cluster.create({"kind": "CSINode", "metadata": {"name": node}, "spec": {"drivers": []}})
        for claim in drivers:
            namespace.create(nodes.pod(claim, **mounting_claim(claim)))
        nodes.wait_bound("control")
        if FIELD not in drivers["strict"]["spec"]:
            nodes.wait_bound("strict")
            return observed.absent("the field is dropped, and the pod is bound to a node without the driver")

        nodes.wait_unschedulable("strict", "CSI driver is not installed on the node")
        installed = [{"name": drivers["strict"]["metadata"]["name"], "nodeID": node}]
        cluster.patch("CSINode", node, {"spec": {"drivers": installed}})
        assert nodes.wait_bound("strict") == node
    return observed.present()
