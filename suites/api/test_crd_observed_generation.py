import pytest

from kubematrix.testing import dig

from .custom import Samples

KIND = "CustomResourceDefinition"


@pytest.mark.behaviour(
    "api/crd-observed-generation",
    gate="CRDObservedGenerationTracking",
    alpha="1.35",
    default="1.36",
    needs="cluster-changes",
    docs="https://kubernetes.io/docs/reference/kubernetes-api/extend-resources/custom-resource-definition-v1/",
    seconds=2,
)
def test_crd_observed_generation(cluster, namespace, observed):
    """A CRD's status, and its condition NamesAccepted, MUST name the generation whose names were accepted."""
    name, short = Samples(cluster, namespace, {"type": "integer"}).name, namespace.name.replace("-", "")

    def generations(crd):
        accepted = next(one for one in crd["status"]["conditions"] if one["type"] == "NamesAccepted")
        return crd["status"].get("observedGeneration"), accepted.get("observedGeneration")

    first = generations(cluster.wait_condition(KIND, name, "Established", judged=False))
    assert cluster.patch(KIND, name, {"spec": {"names": {"shortNames": [short]}}})["metadata"]["generation"] == 2
    renamed = cluster.wait(KIND, name, lambda crd: dig(crd, "status.acceptedNames.shortNames"), "to get its short name")
    if first == generations(renamed) == (None, None):
        return observed.absent("the status follows the names, and gives no generation")
    assert first == (1, 1)
    cluster.wait(KIND, name, lambda crd: generations(crd) == (2, 2), "to have observed generation 2")
    return observed.present()
