import pytest

from kubematrix.testing import condition

from .custom import Samples

KIND = "CustomResourceDefinition"


@pytest.mark.behaviour(
    "api/crd-observed-generation",
    default="1.35",
    needs="cluster-changes",
    docs="https://kubernetes.io/docs/reference/kubernetes-api/extend-resources/custom-resource-definition-v1/",
    seconds=2,
)
def test_crd_observed_generation(cluster, namespace, observed):
    """A CRD's status and its conditions MUST keep the observedGeneration that a controller writes there.

    The API server's own controllers write none. The gate CRDObservedGenerationTracking, which is on from 1.36, makes
    no difference to a write of the status.
    """
    name = Samples(cluster, namespace, {"type": "integer"}).name
    generation = cluster.patch(KIND, name, {"spec": {"names": {"singular": "specimen"}}})["metadata"]["generation"]
    ours = {"type": "Examined", "status": "True", "observedGeneration": generation - 1}
    patch = [
        {"op": "add", "path": "/status/observedGeneration", "value": generation},
        {"op": "add", "path": "/status/conditions/-", "value": ours},
    ]
    cluster.patch(KIND, name, patch, subresource="status", style="json")
    stored = cluster.get(KIND, name)
    assert generation == 2 and condition(stored, "Examined")
    kept = stored["status"].get("observedGeneration"), condition(stored, "Examined").get("observedGeneration")
    if kept == (None, None):
        return observed.absent("both fields are dropped")
    assert kept == (2, 1)
    return observed.present()
