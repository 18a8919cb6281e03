import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .custom_resources import define, widget, with_spec


@pytest.mark.behaviour(
    "regressions/merge-patch-null",
    needs=["cluster-changes"],
    seconds=4,
    docs=pull(102467),
    known=KnownBug(
        versions="..1.21",
        symptom="null was dropped from the array",
        reason="A merge patch drops the nulls within an array.",
        link=pull(102467),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2",
    ),
)
def test_merge_patch_null(namespace, observed):
    """A merge patch MUST keep a null that is an item of an array."""
    kind = define(namespace, with_spec(values={"type": "array", "items": {"type": "integer", "nullable": True}}))
    namespace.create(widget(namespace, "sparse", spec={}))
    values = namespace.patch(kind, "sparse", {"spec": {"values": [1, None, 2]}})["spec"]["values"]
    assert values != [1, 2], "the null was dropped from the array"
    assert values == [1, None, 2]
    observed.present()
