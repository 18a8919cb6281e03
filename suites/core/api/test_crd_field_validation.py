import pytest

from .definitions import TEXT, Definition, version
from .strictness import MARKER, TWICE, check_faults, is_unchecked, send

OPEN = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
SPEC = {"colour": TEXT, "open": OPEN, "inner": OPEN | {"x-kubernetes-embedded-resource": True}}
INNER = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "inner"}}


@pytest.mark.behaviour(
    "core/crd-field-validation",
    **MARKER,
    needs="cluster-changes",
    uses="custom-resources",
    docs="https://kubernetes.io/docs/reference/using-api/api-concepts/#field-validation",
    seconds=6,
)
def test_crd_field_validation(cluster, namespace, observed):
    """Strict validation MUST refuse a custom object with an undeclared field, a repeated one or unknown metadata.

    That holds for an embedded object's metadata too. Where the schema preserves unknown fields, any is accepted.
    """
    samples = Definition(
        cluster, namespace, "strict", [version("v1", {"spec": {"type": "object", "properties": SPEC}})]
    )
    samples.create()

    def sample(**spec):
        return samples.thing("sample", spec={"colour": "red", "inner": INNER, **spec})

    faults = {
        'unknown field "spec.surplus"': sample(surplus=1),
        'duplicate field "spec.colour"': sample(**{f"{TWICE}colour": "blue"}),
        'unknown field "metadata.surplus"': sample() | {"metadata": {"name": "sample", "surplus": 1}},
        'unknown field "spec.inner.metadata.surplus"': sample(inner=INNER | {"metadata": {"name": "a", "surplus": 1}}),
    }
    if is_unchecked(cluster.api, samples.path(), faults):
        return observed.absent("each is accepted in silence")
    check_faults(cluster.api, samples.path(), faults)
    valid = sample(open={"anything": {"at": "all"}})
    reply = send(cluster.api, samples.path(), valid, "Strict")
    assert reply.ok, f"Strict should accept a valid object, with any field where those are preserved, but: {reply}"
    stored = samples.get("sample")["spec"]
    assert stored == valid["spec"], f"the valid object should be stored as {valid['spec']}, but is {stored}"
    return observed.present()
