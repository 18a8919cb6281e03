import pytest

from kubematrix.testing import KnownBug

from .checks import answered, pull
from .custom_resources import try_define, with_spec


@pytest.mark.behaviour(
    "regressions/crd-multiple-of-zero-panic",
    needs=["cluster-changes"],
    docs=pull(114869),
    known=KnownBug(
        versions="1.17.6..1.17.17, 1.18.3..1.26",
        symptom="closed the connection with no reply",
        reason="Checking a default against a multipleOf of 0 panics.",
        link=pull(114869),
        measured="1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3",
    ),
)
def test_crd_multiple_of_zero_panic(namespace, observed):
    """A definition with `multipleOf: 0` and a default MUST be refused as invalid."""
    schema = with_spec(count={"type": "integer", "multipleOf": 0, "default": 1})
    reply = answered(lambda: try_define(namespace, schema, dry_run=True))
    assert reply.status == 422 and "count" in reply.message, reply
    observed.present()
