import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .custom_resources import define, widget

FIELDS = {
    "type": "object",
    "properties": {"names": {"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "string"}}},
}
TWICE = {"names": ["same", "same"]}


@pytest.mark.behaviour(
    "regressions/crd-status-list-type",
    default="1.18",
    needs=["cluster-changes"],
    seconds=4,
    docs=pull(111866),
    known=KnownBug(
        versions="1.18..1.25",
        symptom="status took a duplicate",
        reason="Status updates skip the check of x-kubernetes-list-type.",
        link=pull(111866),
        measured="1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3",
    ),
)
def test_crd_status_list_type(namespace, observed):
    """A list that the schema calls a set MUST be checked for duplicates in a status update, as it is in the spec."""
    kind = define(
        namespace, {"type": "object", "properties": {"spec": FIELDS, "status": FIELDS}}, subresources={"status": {}}
    )
    namespace.create(widget(namespace, "sets"))
    in_spec = namespace.try_create(widget(namespace, "control", spec=TWICE), dry_run=True)
    in_status = namespace.try_patch(kind, "sets", {"status": TWICE}, subresource="status")
    if in_spec.ok and in_status.ok:
        return observed.absent("sets are not checked in the spec either")
    assert in_spec.refused("spec.names", "Duplicate value"), in_spec
    assert not in_status.ok, "the status took a duplicate that the spec refuses"
    assert in_status.refused("status.names", "Duplicate value"), in_status
    return observed.present()
