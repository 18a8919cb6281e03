import pytest

from kubematrix.parts.own_components import Exited
from kubematrix.testing import Field, ObjectsWith

from .forwarding import service
from .own_services import BOTH_FAMILIES, DUAL_STACK, own_services

PAIRS = {"ipFamilies": ["IPv4", "IPv6"], "clusterIPs": ["10.96.7.7", "fd00:10:96::707"]}
SELECTOR = {"selector": {"app": "web"}}


@pytest.mark.behaviour(
    "networking/ip-family-policy-required",
    default="1.23",
    needs=["binaries"],
    docs=DUAL_STACK,
    breaking=True,
    # A headless Service without a selector is exempt.
    affects=[
        ObjectsWith(
            f"spec.{field}",
            r"\[.+,.+\]",
            kind="Service",
            also=Field("spec.selector"),
            unless=Field("spec.ipFamilyPolicy"),
        )
        for field in PAIRS
    ],
    harm="refused",
    remedy="Set ipFamilyPolicy to PreferDualStack or RequireDualStack.",
    apart=True,
    seconds=10,
)
def test_ip_family_policy_required(cluster, observed):
    """A Service with two ipFamilies or two clusterIPs MUST be refused unless it names a dual-stack ipFamilyPolicy."""
    specs = [
        SELECTOR | {"ipFamilies": PAIRS["ipFamilies"]},
        SELECTOR | {"clusterIPs": PAIRS["clusterIPs"], "clusterIP": PAIRS["clusterIPs"][0]},
    ]
    control = specs[0] | {"ipFamilyPolicy": "PreferDualStack"}
    try:
        with own_services(cluster, BOTH_FAMILIES) as (_, try_create):
            replies = [try_create(f"web-{number}", **spec) for number, spec in enumerate(specs)]
            named = try_create("control", **control)
    except Exited as exited:
        assert "IPv6DualStack" in exited.log, exited
        return observed.absent("the API server takes no second range")
    if named.dropped("spec.ipFamilyPolicy"):
        return observed.absent("there is no ipFamilyPolicy")
    assert len(named.require()["spec"]["clusterIPs"]) == 2
    if all(reply.ok and reply.body["spec"]["ipFamilyPolicy"] == "RequireDualStack" for reply in replies):
        return observed.absent("RequireDualStack is inferred")
    assert all(reply.refused("spec.ipFamilyPolicy") for reply in replies), replies
    observed.affected(*(service("web", **spec) for spec in specs), control=service("control", **control))
    return observed.present()
