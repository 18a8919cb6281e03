from ipaddress import ip_address

import pytest

from .forwarding import service
from .own_services import BOTH_FAMILIES, DUAL_STACK, own_services

BOTH = "RequireDualStack"


def families(reply):
    """Those of its addresses, which must be the ones that it names."""
    spec = reply.require()["spec"]
    assert spec["ipFamilies"] == [f"IPv{ip_address(address).version}" for address in spec["clusterIPs"]], spec
    return sorted(spec["ipFamilies"])


@pytest.mark.behaviour(
    "networking/dual-stack",
    gate="IPv6DualStack",
    alpha="1.20",
    default="1.21",
    stable="1.23",
    docs=DUAL_STACK,
    seconds=10,
)
def test_dual_stack(cluster, namespace, observed):
    """A Service MUST be SingleStack by default, and with RequireDualStack get an address of each family or be refused.

    The gate is older than 1.20, but had other fields then. No traffic is sent.
    """
    plain, dual = namespace.try_create(service("plain")), namespace.try_create(service("dual", ipFamilyPolicy=BOTH))
    if plain.dropped("spec.ipFamilyPolicy") and dual.dropped("spec.ipFamilyPolicy"):
        return observed.absent("the policy is dropped")
    assert (len(families(plain)), plain.body["spec"]["ipFamilyPolicy"]) == (1, "SingleStack")
    refused = dual.refused("spec.ipFamilyPolicy") or dual.refused("spec.ipFamilies", "not configured")
    assert refused or families(dual) == ["IPv4", "IPv6"], dual

    observed.present_so_far("binaries")
    with own_services(cluster, BOTH_FAMILIES) as (_, try_create):
        assert families(try_create("dual", ipFamilyPolicy=BOTH)) == ["IPv4", "IPv6"]
        assert families(try_create("plain")) == ["IPv4"]
        assert families(try_create("six", ipFamilies=["IPv6"])) == ["IPv6"]
    return observed.present()
