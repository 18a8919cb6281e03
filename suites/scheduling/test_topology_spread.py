import pytest

from kubematrix.parts.fake_nodes import HOSTNAME, fake_nodes

from .placing import place, preferring

LABELS = {"app": "spread"}
CONSTRAINT = {
    "maxSkew": 1,
    "topologyKey": HOSTNAME,
    "whenUnsatisfiable": "DoNotSchedule",
    "labelSelector": {"matchLabels": LABELS},
}


@pytest.mark.behaviour(
    "scheduling/topology-spread",
    gate="EvenPodsSpread",
    alpha="1.16",
    default="1.18",
    stable="1.19",
    needs=["controllers", "cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/",
        "https://kep.k8s.io/895",
    ],
    seconds=3,
)
def test_topology_spread(cluster, namespace, observed):
    """With maxSkew 1 and DoNotSchedule, pods MUST split evenly over the nodes, or else stay pending.

    All of them prefer one node. When the other is full, only one more may join it.
    """
    with fake_nodes(cluster, namespace, 2) as nodes:
        preferred, other = nodes.names
        affinity = preferring(preferred)
        assert place(namespace, nodes, "control", 4, affinity=affinity) == [preferred] * 4
        chosen = place(
            namespace, nodes, "spread", 4, labels=LABELS, affinity=affinity, topologySpreadConstraints=[CONSTRAINT]
        )
        if namespace.try_get("Pod", "spread-0").dropped("spec.topologySpreadConstraints"):
            assert chosen == [preferred] * 4
            return observed.absent("the field was dropped, and all pods went to one node")
        assert sorted(chosen) == sorted([preferred, other] * 2)

        # Of 4 cores, one is left for a DaemonSet's pods, which is too little for ours.
        assert place(namespace, nodes, "filler", 1, requests={"cpu": "3"}, affinity=preferring(other)) == [other]
        options = {"requests": {"cpu": "1100m"}, "labels": LABELS, "topologySpreadConstraints": [CONSTRAINT]}
        assert place(namespace, nodes, "within-skew", 1, **options) == [preferred]
        namespace.create(nodes.pod("beyond-skew", **options))
        nodes.wait_unschedulable("beyond-skew", "topology spread constraints")
    return observed.present()
