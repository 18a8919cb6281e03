import pytest

from .custom import Samples


@pytest.mark.behaviour(
    "api/crd-field-selectors",
    gate="CustomResourceFieldSelectors",
    alpha="1.30",
    default="1.31",
    stable="1.32",
    needs="cluster-changes",
    docs="https://kep.k8s.io/4358",
    seconds=3,
)
def test_crd_field_selectors(cluster, namespace, observed):
    """A list MUST be filtered by a field that its CRD declares selectable."""
    samples = Samples(cluster, namespace, {"type": "string"}, selectableFields=[{"jsonPath": ".value"}])
    for colour in ("red", "blue"):
        samples.try_create(colour, colour).require()
    reply = cluster.api.get(samples.path, params={"fieldSelector": "value=red"})
    if reply.status == 400 and "field label not supported" in reply.message:
        return observed.absent("the selector is refused")
    assert [item["value"] for item in reply.require()["items"]] == ["red"]
    return observed.present()
