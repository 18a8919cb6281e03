import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .spreading import COUNTED, TOO_SMALL, ZONE, drops, spread, spreading


@pytest.mark.behaviour(
    "scheduling/spread-match-label-keys",
    gate="MatchLabelKeysInPodTopologySpread",
    alpha="1.25",
    default="1.27",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/3243",
    seconds=2,
)
def test_spread_match_label_keys(cluster, namespace, observed):
    """A spread constraint with matchLabelKeys MUST count only the pods that share the new pod's values of them."""
    with fake_nodes(cluster, namespace, 0) as nodes:
        roomy = nodes.add(labels={ZONE: "a"})
        nodes.add(labels={ZONE: "b"}, resources=TOO_SMALL)

        def of_revision(name, revision):
            return spreading(nodes, name, {"matchLabelKeys": ["rev"]}, COUNTED | {"rev": revision})

        other = of_revision("other", "2")
        if drops(namespace, other, "maxSkew"):
            return observed.absent("the whole constraint is dropped")
        assert spread(namespace, of_revision("old", "1")) == roomy
        assert not spread(namespace, of_revision("same", "1")), "a pod of the same revision is not counted"
        chosen = spread(namespace, other)
        if not chosen and drops(namespace, other, "matchLabelKeys"):
            return observed.absent("the field is dropped, and the old revision's pod counts")
        assert chosen == roomy
    return observed.present()
