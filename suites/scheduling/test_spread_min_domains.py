import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import PodsWith

from .spreading import TOO_SKEWED, ZONE, drops, spread, spreading


@pytest.mark.behaviour(
    "scheduling/spread-min-domains",
    gate="MinDomainsInPodTopologySpread",
    alpha="1.24",
    default="1.27",
    stable="1.30",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    affects=PodsWith("topologySpreadConstraints[].minDomains", "(?!1$).*"),
    harm="differs",
    remedy="Lower a template's minDomains to the number of zones. It used to be dropped, and now leaves pods pending.",
    docs="https://kep.k8s.io/3022",
    seconds=3,
)
def test_spread_min_domains(cluster, namespace, observed):
    """With fewer zones than minDomains, each zone MUST take only maxSkew pods, until there are enough zones."""
    with fake_nodes(cluster, namespace, 0) as nodes:
        two = {nodes.add(labels={ZONE: zone}) for zone in "ab"}
        first, second, third = (spreading(nodes, name, {"minDomains": 3}) for name in ("first", "second", "third"))
        if drops(namespace, third, "minDomains"):
            assert all(spread(namespace, pod) for pod in (first, second, third))
            return observed.absent("the field is dropped, and two zones take three pods")
        assert {spread(namespace, first), spread(namespace, second)} == two
        namespace.create(third)
        nodes.wait_unschedulable("third", TOO_SKEWED)
        assert spread(namespace, spreading(nodes, "control", {"minDomains": 2})) in two
        control = spreading(nodes, "one", {"minDomains": 1})
        assert spread(namespace, control) in two
        observed.affected(third, control=control)
        added = nodes.add(labels={ZONE: "c"})
        assert nodes.wait_bound("third") == added
    return observed.present()
