import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .custom_resources import served, try_define, widget, with_spec

RULES = [
    {"rule": "self.first > 0", "message": "with a path", "fieldPath": ".first"},
    {"rule": "self.second > 0", "message": "without a path"},
]


@pytest.mark.behaviour(
    "regressions/cel-field-path-leak",
    default="1.28",
    needs=["cluster-changes"],
    seconds=4,
    docs=pull(123475),
    known=KnownBug(
        versions="1.28..1.29",
        symptom="reported at the first rule's path",
        reason="One rule's fieldPath sticks to the rules that follow it.",
        link=pull(123475),
        measured="1.29.4",
    ),
)
def test_cel_field_path_leak(namespace, observed):
    """A validation rule's fieldPath MUST NOT change the path at which another rule's failure is reported."""
    schema = with_spec(first={"type": "integer"}, second={"type": "integer"})
    schema["properties"]["spec"]["x-kubernetes-validations"] = RULES
    reply = try_define(namespace, schema)
    reply.require()
    if '"fieldPath"' not in reply.text:
        return observed.absent("fieldPath was dropped")
    served(namespace)
    reply = namespace.try_create(widget(namespace, "zeros", spec={"first": 0, "second": 0}))
    assert reply.refused("spec.first", "with a path"), reply
    assert not reply.refused("spec.first", "without a path"), "the second rule was reported at the first rule's path"
    assert reply.refused("spec", "without a path"), reply
    return observed.present()
