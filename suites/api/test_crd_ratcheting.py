import secrets

import pytest

from .custom import Samples


@pytest.mark.behaviour(
    "api/crd-ratcheting",
    gate="CRDValidationRatcheting",
    alpha="1.28",
    default="1.30",
    stable="1.33",
    needs="cluster-changes",
    docs="https://kep.k8s.io/4008",
    seconds=4,
)
def test_crd_ratcheting(cluster, namespace, observed):
    """An update MUST be allowed to keep a value that a newer schema forbids, and not to change it to another such."""
    samples = Samples(cluster, namespace, {"type": "integer"})
    samples.try_create("old", 70).require()
    limit = [{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/value/maximum", "value": 9}]
    cluster.patch("CustomResourceDefinition", samples.definition["metadata"]["name"], limit, style="json")
    cluster.until("the limit to hold", lambda: samples.try_create(secrets.token_hex(4), 70).status == 422, judged=False)
    kept, changed = (
        samples.try_patch("old", {"metadata": {"labels": {"a": "b"}}}),
        samples.try_patch("old", {"value": 71}),
    )
    assert changed.status == 422, changed
    if kept.status == 422:
        return observed.absent("an update of a label is refused for the old value")
    assert kept.require()["value"] == 70
    return observed.present()
