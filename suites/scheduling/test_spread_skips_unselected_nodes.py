import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .spreading import COUNTED, TOO_SMALL, ZONE, require_constraints, spread, spreading

POOL = {"kubematrix.test/pool": "selected"}


@pytest.mark.behaviour(
    "scheduling/spread-skips-unselected-nodes",
    introduced="1.19",
    default="1.24",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    remedy="Where a spread constraint's pods also run on nodes that the new pod doesn't select, align the selectors.",
    docs="https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/",
    seconds=3,
)
def test_spread_skips_unselected_nodes(cluster, namespace, observed):
    """A zone's count MUST leave out the pods on those of its nodes that the new pod's node selector excludes.

    It was so in 1.18 too. The control has no such selector, so they count.
    """
    with fake_nodes(cluster, namespace, 0) as nodes:
        require_constraints(namespace, nodes)
        selected = nodes.add(labels=POOL | {ZONE: "a"})
        unselected = nodes.add(labels={ZONE: "a"})
        nodes.add(labels=POOL | {ZONE: "b"}, resources=TOO_SMALL)
        namespace.create(nodes.pod("resident", labels=COUNTED, nodeName=unselected))

        assert not spread(namespace, spreading(nodes, "control")), "the resident pod is never counted"
        chosen = spread(namespace, spreading(nodes, "selecting", nodeSelector=POOL))
        if not chosen:
            return observed.absent("the pod on the unselected node counts for its zone")
        assert chosen == selected
    return observed.present()
