import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import PodsWith

from .spreading import EMPTY, TOO_SMALL, ZONE, require_constraints, spread, spreading


@pytest.mark.behaviour(
    "scheduling/empty-spread-selector",
    introduced="1.27",
    default="1.38",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    affects=PodsWith("topologySpreadConstraints[].labelSelector", EMPTY),
    harm="differs",
    remedy="Give the constraint a real selector, or remove it.",
    unverified="It has been seen present only up to 1.25, and absent from 1.29. Neither 1.26 to 1.28 nor 1.38 has run.",
    docs="https://github.com/kubernetes/kubernetes/pull/141340",
    seconds=2,
)
def test_empty_spread_selector(cluster, namespace, observed):
    """A spread constraint with an empty labelSelector MUST count every pod of the namespace.

    It did so at first, and counted none from 1.27. The control's selector matches only itself.
    """
    with fake_nodes(cluster, namespace, 0) as nodes:
        require_constraints(namespace, nodes)
        roomy = nodes.add(labels={ZONE: "a"})
        nodes.add(labels={ZONE: "b"}, resources=TOO_SMALL)
        namespace.create(nodes.pod("unrelated", nodeName=roomy))

        control, subject = (
            spreading(nodes, "control"),
            spreading(nodes, "empty", {"labelSelector": {"matchLabels": {}}}),
        )
        assert spread(namespace, control) == roomy
        stored = namespace.try_create(subject, dry_run=True).require()
        if spread(namespace, subject):
            return observed.absent("the constraint counts nothing")
    observed.affected(subject, stored, control=control)
    return observed.present()
