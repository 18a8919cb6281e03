import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.parts.own_components import own_scheduler

from .placing import place, preferring

QUARTER = {"cpu": "1", "memory": "2Gi"}
SMALL = {"cpu": "100m", "memory": "200Mi"}


def packing_profile(version):
    """A profile that scores by MostAllocated alone, in the form that this release reads."""
    plugin = "NodeResourcesFit" if version.at_least("1.22") else "NodeResourcesMostAllocated"
    # 1.17 keeps the default scores whatever is disabled, so the weight has to drown them.
    profile = {"plugins": {"score": {"disabled": [{"name": "*"}], "enabled": [{"name": plugin, "weight": 100}]}}}
    if version.at_least("1.22"):
        profile["pluginConfig"] = [{"name": plugin, "args": {"scoringStrategy": {"type": "MostAllocated"}}}]
    return profile


@pytest.mark.behaviour(
    "scheduling/most-allocated",
    needs=["controllers", "cluster-changes", "binaries"],
    docs=["https://kubernetes.io/docs/concepts/scheduling-eviction/resource-bin-packing/", "https://kep.k8s.io/785"],
    seconds=4,
)
def test_most_allocated(cluster, namespace, observed):
    """A scheduler that scores by MostAllocated MUST pack pods onto one node, where the default one spreads them.

    It was a plugin of its own, and is a strategy of NodeResourcesFit from 1.22. Volcano's binpack is another scheduler.
    """
    with fake_nodes(cluster, namespace, 2, resources={"cpu": "4", "memory": "8Gi"}) as nodes:
        assert set(place(namespace, nodes, "spread", 2, requests=QUARTER)) == set(nodes.names)
        for name in ("spread-0", "spread-1"):
            namespace.delete("Pod", name, grace_seconds=0)

        (loaded,) = place(namespace, nodes, "load", 1, requests=QUARTER, affinity=preferring(nodes.names[1]))
        with own_scheduler(cluster, namespace.name, packing_profile(cluster.version)):
            packed = place(namespace, nodes, "packed", 14, requests=SMALL, schedulerName=namespace.name)
        assert set(packed) == {loaded}, "the pods did not join the loaded node"
    return observed.present()
