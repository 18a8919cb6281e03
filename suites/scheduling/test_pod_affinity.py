import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .placing import place, preferring, required


@pytest.mark.behaviour(
    "scheduling/pod-affinity",
    needs=["controllers", "cluster-changes"],
    docs="https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#inter-pod-affinity-and-anti-affinity",
    seconds=3,
)
def test_pod_affinity(cluster, namespace, observed):
    """Required affinity MUST keep pods on one node, and required anti-affinity MUST allow one pod a node and no more.

    Each pod prefers the node that its rule forbids, which is where the controls go.
    """
    with fake_nodes(cluster, namespace, 2) as nodes:
        first, second = nodes.names
        anchor, apart = {"role": "anchor"}, {"role": "apart"}
        namespace.create(nodes.pod("anchor", labels=anchor, nodeName=first))
        assert place(namespace, nodes, "control", 3, affinity=preferring(second)) == [second] * 3

        together = preferring(second) | required("podAffinity", anchor)
        assert place(namespace, nodes, "together", 3, affinity=together) == [first] * 3

        avoiding = {"labels": apart, "affinity": preferring(second) | required("podAntiAffinity", apart)}
        assert place(namespace, nodes, "apart", 2, **avoiding) == [second, first]
        namespace.create(nodes.pod("one-too-many", **avoiding))
        nodes.wait_unschedulable("one-too-many", "anti-affinity")
    return observed.present()
