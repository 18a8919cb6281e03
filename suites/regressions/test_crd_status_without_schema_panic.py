import pytest

from kubematrix.testing import dig

from .checks import answered, pull
from .custom_resources import define, widget


@pytest.mark.behaviour("regressions/crd-status-without-schema-panic", needs=["cluster-changes"], docs=pull(133721))
def test_crd_status_without_schema_panic(namespace, observed):
    """A status subresource MUST accept an update though the schema keeps unknown fields and doesn't name `status`."""
    kind = define(
        namespace, {"type": "object", "x-kubernetes-preserve-unknown-fields": True}, subresources={"status": {}}
    )
    namespace.create(widget(namespace, "loose", spec={}))
    for phase in ("first", "second"):
        reply = answered(
            lambda phase=phase: namespace.try_patch(kind, "loose", {"status": {"phase": phase}}, subresource="status")
        )
        assert dig(reply.require(), "status.phase") == phase
    observed.present()
