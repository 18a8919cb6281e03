import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .custom_resources import served, try_define, widget, with_spec

RULE = {"rule": "cidr('10.0.0.0/8').containsCIDR(self)"}


@pytest.mark.behaviour(
    "regressions/cel-contains-cidr",
    default="1.31",
    needs=["cluster-changes"],
    seconds=4,
    docs=pull(130450),
    known=KnownBug(
        versions="1.31.0..1.32.3",
        symptom="was held to be outside",
        reason="containsCIDR is true only for a subnet that starts where the range does.",
        link=pull(130450),
        measured="1.32.2",
    ),
)
def test_cel_contains_cidr(namespace, observed):
    """CEL's containsCIDR MUST accept a subnet that starts in the middle of the range."""
    reply = try_define(
        namespace, with_spec(inner={"type": "string", "maxLength": 43, "x-kubernetes-validations": [RULE]})
    )
    if reply.status == 422 and "undeclared reference to 'cidr'" in reply.message:
        return observed.absent("rules have no cidr function")
    reply.require()
    if "containsCIDR" not in reply.text:
        return observed.absent("the rule was dropped")
    served(namespace)

    def check(inner):
        return namespace.try_create(widget(namespace, "subnet", spec={"inner": inner}), dry_run=True)

    check("10.0.0.0/16").require()
    assert check("11.0.0.0/16").refused("spec.inner", "failed rule")
    inside = check("10.1.0.0/16")
    assert not inside.refused("spec.inner", "failed rule"), "10.1.0.0/16 was held to be outside 10.0.0.0/8"
    inside.require()
    return observed.present()
