import pytest

from ...samples import workload
from .strictness import MARKER, TWICE, check_faults, is_unchecked, send


@pytest.mark.behaviour(
    "core/field-validation",
    **MARKER,
    docs="https://kubernetes.io/docs/reference/using-api/api-concepts/#field-validation",
    seconds=1,
)
def test_field_validation(namespace, observed):
    """Strict validation MUST refuse a Deployment with an unknown field, a repeated one or unknown metadata, by name."""

    def deployment(metadata=None, **spec):
        return workload(spec={"replicas": 0, **spec}, metadata=metadata)(namespace, "sample")

    faults = {
        'unknown field "spec.surplus"': deployment(surplus=1),
        'duplicate field "spec.replicas"': deployment(**{f"{TWICE}replicas": 0}),
        'unknown field "metadata.surplus"': deployment({"surplus": 1}),
    }
    api, path = namespace.api, namespace.path("Deployment")
    if is_unchecked(api, path, faults):
        return observed.absent("each is accepted in silence")
    check_faults(api, path, faults)
    valid = send(api, path, deployment(), "Strict")
    assert valid.ok, f"Strict should accept a valid Deployment, but: {valid}"
    return observed.present()
