import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import PodsWith

ZONE, REGION = "topology.kubernetes.io/zone", "topology.kubernetes.io/region"


@pytest.mark.behaviour(
    "node/pod-topology-labels",
    gate="PodTopologyLabelsAdmission",
    alpha="1.33",
    default="1.35",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    remedy=f"Use other keys than {ZONE} and {REGION} for a pod's own labels: the node's values replace them.",
    affects=[PodsWith(f'metadata.labels."{key}"') for key in (ZONE, REGION)],
    docs="https://kep.k8s.io/4742",
    seconds=3,
)
def test_pod_topology_labels(cluster, namespace, observed):
    """A pod MUST get its node's zone and region labels as it is bound, in place of its own, and no other label."""
    place = {ZONE: f"{namespace.name}-zone", REGION: f"{namespace.name}-region"}
    own = {ZONE: "own-zone", REGION: "own-region"}

    def labels_once_bound(pod):
        name = namespace.create(pod)["metadata"]["name"]
        nodes.wait_bound(name)
        return namespace.get("Pod", name)["metadata"].get("labels", {})

    with fake_nodes(cluster, namespace, labels=place | {"topology.example.com/rack": "7"}) as nodes:
        plain, labelled = nodes.pod("plain"), nodes.pod("labelled", labels=own)
        found = labels_once_bound(plain), labels_once_bound(labelled)
    if found == ({}, own):
        return observed.absent("the pods keep the labels that they had")
    assert found == (place, place)
    observed.affected(labelled, control=plain)
    return observed.present()
