import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from .placing import place

LABELS = {"app": "spread"}
REPLICAS = 4


@pytest.mark.behaviour(
    "scheduling/default-spreading",
    needs=["controllers", "cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/#internal-default-constraints",
        "https://kep.k8s.io/1258",
    ],
    seconds=3,
)
def test_default_spreading(cluster, namespace, observed):
    """A ReplicaSet's pods MUST spread over the nodes unasked, where the same pods without an owner pile up on one.

    It is only a score, so an even split is not promised. The mechanism changed in 1.20, and the effect did not.
    """

    def replicas_nodes():
        return [dig(pod, "spec.nodeName") for pod in namespace.list("Pod", labels=LABELS)]

    with fake_nodes(cluster, namespace, 0) as nodes:
        # The nodes are so large that the test's pods don't move the resource scores. The ballast alone does.
        first, second = (
            nodes.add(resources={"cpu": "1000", "memory": "1000Gi"}, labels={"topology.kubernetes.io/zone": zone})
            for zone in ("kubematrix-a", "kubematrix-b")
        )
        namespace.create(nodes.pod("ballast", requests={"cpu": "100", "memory": "100Gi"}, nodeName=first))
        template = {"metadata": {"labels": LABELS}, "spec": nodes.pod("any", restartPolicy="Always")["spec"]}
        spec = {"replicas": 0, "selector": {"matchLabels": LABELS}, "template": template}
        namespace.create({"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": {"name": "spread"}, "spec": spec})

        assert len(set(place(namespace, nodes, "bare", REPLICAS))) == 1
        namespace.patch("ReplicaSet", "spread", {"spec": {"replicas": REPLICAS}})
        chosen = namespace.until(
            "the replicas to be bound", replicas_nodes, lambda found: len(found) == REPLICAS and all(found)
        )
        namespace.delete("ReplicaSet", "spread")
        assert set(chosen) == {first, second}
    return observed.present()
