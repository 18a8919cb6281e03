import pytest

from .custom import Samples

RULE = {"rule": "oldSelf.hasValue() || self > 0", "optionalOldSelf": True, "message": "our rule"}


@pytest.mark.behaviour(
    "api/crd-optional-old-self",
    gate="CRDValidationRatcheting",
    alpha="1.29",
    default="1.30",
    stable="1.33",
    needs="cluster-changes",
    docs="https://kep.k8s.io/4008",
    seconds=3,
)
def test_crd_optional_old_self(cluster, namespace, observed):
    """A rule with optionalOldSelf MUST run on a create too, where oldSelf has no value."""
    samples = Samples(cluster, namespace, {"type": "integer", "x-kubernetes-validations": [RULE]})
    if samples.reply.status == 422 and "compilation failed" in samples.reply.message:
        assert "hasValue" in samples.reply.message
        return observed.absent("oldSelf is not optional, so the rule doesn't compile")
    stored = samples.reply.require()["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["value"]
    new = samples.try_create("new", 0)
    if new.ok and "x-kubernetes-validations" not in stored:
        return observed.absent("the rule is dropped")
    assert new.refused("value", "our rule"), new
    samples.try_create("old", 7).require()
    assert samples.try_patch("old", {"value": 0}).require()["value"] == 0
    return observed.present()
