import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .spreading import ZONE, drops, spread, spreading


@pytest.mark.behaviour(
    "scheduling/spread-node-inclusion",
    gate="NodeInclusionPolicyInPodTopologySpread",
    alpha="1.25",
    default="1.26",
    stable="1.33",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/3094",
    seconds=2,
)
def test_spread_node_inclusion(cluster, namespace, observed):
    """With nodeTaintsPolicy Honor, a node whose taint the pod doesn't tolerate MUST NOT count as an empty domain."""
    with fake_nodes(cluster, namespace, 0) as nodes:
        usable, tainted = (nodes.add(labels={ZONE: zone}) for zone in "ab")
        taints = [*nodes.placement["tolerations"], {"key": "kubematrix.test/reserved", "effect": "NoSchedule"}]
        cluster.patch("Node", tainted, {"spec": {"taints": taints}})
        nodes.wait_for_scheduler(tainted)
        honouring = spreading(nodes, "honouring", {"nodeTaintsPolicy": "Honor"})
        if drops(namespace, honouring, "maxSkew"):
            return observed.absent("the whole constraint is dropped")

        assert spread(namespace, spreading(nodes, "first")) == usable
        assert not spread(namespace, spreading(nodes, "control")), "the tainted node is left out unasked"
        chosen = spread(namespace, honouring)
        if not chosen and drops(namespace, honouring, "nodeTaintsPolicy"):
            return observed.absent("the field is dropped, and the tainted node keeps a second pod pending")
        assert chosen == usable
    return observed.present()
