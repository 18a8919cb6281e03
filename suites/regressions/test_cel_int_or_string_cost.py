import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .custom_resources import served, try_define, widget, with_spec

RULE = {"rule": "type(self) == int || self.matches('^(100|[0-9]{1,2})%$')"}


@pytest.mark.behaviour(
    "regressions/cel-int-or-string-cost",
    gate="CustomResourceValidationExpressions",
    alpha="1.23",
    default="1.25",
    stable="1.29",
    needs=["cluster-changes"],
    seconds=4,
    docs=pull(132837),
    known=KnownBug(
        versions="1.25..1.33",
        symptom="four characters was estimated to exceed the budget",
        reason="The cost estimate ignores the maxLength of an int-or-string, and refuses cheap rules.",
        link=pull(132837),
        measured="1.25.3, 1.29.4, 1.30.3, 1.32.2",
    ),
)
def test_cel_int_or_string_cost(namespace, observed):
    """The cost of a rule on an int-or-string MUST be estimated from the field's maxLength."""
    share = {"x-kubernetes-int-or-string": True, "maxLength": 4, "x-kubernetes-validations": [RULE]}
    reply = try_define(namespace, with_spec(shares={"type": "array", "maxItems": 100, "items": share}))
    assert "exceeds budget" not in reply.message, "the rule over four characters was estimated to exceed the budget"
    reply.require()
    if "self.matches" not in reply.text:
        return observed.absent("the rule was dropped")
    served(namespace)
    namespace.create(widget(namespace, "valid", spec={"shares": [1, "50%"]}))
    assert namespace.try_create(widget(namespace, "invalid", spec={"shares": ["half"]})).refused(
        "spec.shares", "failed rule"
    )
    return observed.present()
