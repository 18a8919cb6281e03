import pytest

UNKNOWN = 'unknown field "dta"'


@pytest.mark.behaviour(
    "api/field-validation",
    gate="ServerSideFieldValidation",
    alpha="1.23",
    default="1.25",
    stable="1.27",
    breaking=True,
    remedy="Correct misspelt and repeated keys, or pass --validate=warn to kubectl. kubematrix check finds them.",
    docs="https://kep.k8s.io/2885",
)
def test_field_validation(namespace, observed):
    """An unknown field MUST be refused under fieldValidation=Strict, and warned of by default."""

    def create(level, **more):
        body, params = {"metadata": {"name": "a"}, **more}, {"dryRun": "All", "fieldValidation": level}
        return namespace.api.request("POST", namespace.path("ConfigMap"), body, params=params)

    by_default = create(None, dta={})
    if by_default.ok and UNKNOWN not in by_default.warnings:
        return observed.absent("the field is dropped in silence")
    assert by_default.ok, by_default
    strict, ignoring = create("Strict", dta={}), create("Ignore", dta={})
    assert strict.status == 400 and UNKNOWN in strict.message, strict
    assert create("Strict").ok and ignoring.ok and UNKNOWN not in ignoring.warnings
    return observed.present()
