import pytest

from .checks import pull
from .custom_resources import define, widget, with_spec


@pytest.mark.behaviour("regressions/merge-patch-null", needs=["cluster-changes"], seconds=4, docs=pull(102467))
def test_merge_patch_null(namespace, observed):
    """A merge patch MUST keep a null that is an item of an array."""
    kind = define(namespace, with_spec(values={"type": "array", "items": {"type": "integer", "nullable": True}}))
    namespace.create(widget(namespace, "sparse", spec={}))
    values = namespace.patch(kind, "sparse", {"spec": {"values": [1, None, 2]}})["spec"]["values"]
    assert values != [1, 2], "the null was dropped from the array"
    assert values == [1, None, 2]
    observed.present()
