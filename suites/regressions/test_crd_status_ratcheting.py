import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .custom_resources import define, group, widget

FIELDS = {"type": "object", "properties": {"old": {"type": "string"}, "other": {"type": "string"}}}


@pytest.mark.behaviour(
    "regressions/crd-status-ratcheting",
    gate="CRDValidationRatcheting",
    alpha="1.28",
    default="1.30",
    stable="1.33",
    needs=["cluster-changes"],
    seconds=4,
    docs=pull(129506),
    known=KnownBug(
        versions="1.30..1.32",
        symptom="status was refused for an unchanged field",
        reason="Validation ratchets for the spec but not for the status, so a tightened schema blocks a "
        "controller's updates.",
        link=pull(129506),
        measured="1.30.3, 1.32.2",
    ),
)
def test_crd_status_ratcheting(namespace, observed):
    """After a schema is tightened, a status update MUST NOT be refused for a field that it leaves unchanged."""
    kind = define(
        namespace, {"type": "object", "properties": {"spec": FIELDS, "status": FIELDS}}, subresources={"status": {}}
    )
    namespace.create(widget(namespace, "in-spec", spec={"old": "too long"}))
    namespace.create(widget(namespace, "in-status"))
    namespace.patch(kind, "in-status", {"status": {"old": "too long"}}, subresource="status")
    root = "/spec/versions/0/schema/openAPIV3Schema/properties"
    tighten = [
        {"op": "add", "path": f"{root}/{part}/properties/old/maxLength", "value": 2} for part in ("spec", "status")
    ]
    namespace.patch("CustomResourceDefinition", f"widgets.{group(namespace)}", tighten, style="json")
    namespace.until(
        "the limit to be enforced",
        lambda: namespace.try_create(widget(namespace, "probe", spec={"old": "too long"}), dry_run=True),
        lambda reply: reply.refused("spec.old"),
    )

    in_spec = namespace.try_patch(kind, "in-spec", {"spec": {"other": "new"}})
    in_status = namespace.try_patch(kind, "in-status", {"status": {"other": "new"}}, subresource="status")
    status_refused = in_status.refused("status.old") or in_status.refused("old")
    if in_spec.refused("spec.old") and status_refused:
        return observed.absent("nothing ratchets: the spec's unchanged field is refused as well")
    in_spec.require()
    assert not status_refused, "the status was refused for an unchanged field, though the spec ratchets"
    assert in_status.require()["status"] == {"old": "too long", "other": "new"}
    return observed.present()
