import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .custom_resources import served, try_define, widget, with_spec

RULE = {"rule": "self.map(number, number * 2).exists(doubled, doubled == 4)"}


@pytest.mark.behaviour(
    "regressions/cel-map-cost",
    gate="CustomResourceValidationExpressions",
    alpha="1.23",
    default="1.25",
    stable="1.29",
    needs=["cluster-changes"],
    seconds=4,
    docs=pull(123562),
    known=KnownBug(
        versions="1.25..1.29",
        symptom="five numbers was estimated to exceed the budget",
        reason="The cost estimate takes the result of map() to be unbounded, and refuses cheap rules.",
        link=pull(123562),
        measured="1.25.3, 1.29.4",
    ),
)
def test_cel_map_cost(namespace, observed):
    """A rule that searches the result of map() over a short list MUST be within the cost budget."""
    numbers = {"type": "array", "maxItems": 5, "items": {"type": "integer"}, "x-kubernetes-validations": [RULE]}
    reply = try_define(namespace, with_spec(numbers=numbers))
    assert "exceeds budget" not in reply.message, "the rule over five numbers was estimated to exceed the budget"
    reply.require()
    if "doubled" not in reply.text:
        return observed.absent("the rule was dropped")
    served(namespace)
    namespace.create(widget(namespace, "with-two", spec={"numbers": [1, 2]}))
    assert namespace.try_create(widget(namespace, "without", spec={"numbers": [1, 3]})).refused(
        "spec.numbers", "failed rule"
    )
    return observed.present()
