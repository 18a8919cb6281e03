import pytest

from .checks import answered, pull
from .custom_resources import try_define, with_spec


@pytest.mark.behaviour("regressions/crd-multiple-of-zero-panic", needs=["cluster-changes"], docs=pull(114869))
def test_crd_multiple_of_zero_panic(namespace, observed):
    """A definition with `multipleOf: 0` and a default MUST be refused as invalid."""
    schema = with_spec(count={"type": "integer", "multipleOf": 0, "default": 1})
    reply = answered(lambda: try_define(namespace, schema, dry_run=True))
    assert reply.status == 422 and "count" in reply.message, reply
    observed.present()
