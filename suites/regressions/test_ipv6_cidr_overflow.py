import ipaddress

import pytest

from kubematrix.testing import KnownBug, Setup

from ..networking.service_ranges import ignores_ranges
from .checks import pull

FIRST = ipaddress.ip_network("2001:db8::/126")
WIDE = ipaddress.ip_network("2001:db8:0:1::/64")
SERVICES = 30  # the bug misplaces every other address


def dual_stack(version):
    """Before 1.29 there is no ServiceCIDR to turn on, so the shared cluster will do."""
    flags = {"apiserver": {"service-cluster-ip-range": f"10.96.0.0/16,{FIRST}"}}
    return Setup(flags=flags if version.at_least("1.29") else {})


@pytest.mark.behaviour(
    "regressions/ipv6-cidr-overflow",
    gate="MultiCIDRServiceAllocator",
    alpha="1.29",
    default="1.33",
    stable="1.33",
    needs=["controllers", "flags", "cluster-changes"],
    setup=dual_stack,
    docs=pull(134193),
    known=KnownBug(
        versions="1.33.0..1.34.7",
        symptom="addresses lie outside every range",
        reason="An offset into a /64 overflows, so half of the addresses fall outside the ServiceCIDR.",
        link=pull(134193),
        measured="1.34.0, 1.34.3",
    ),
)
def test_ipv6_cidr_overflow(cluster, namespace, observed):
    """Every address that is allocated from an IPv6 ServiceCIDR of 64 bits MUST lie within it."""
    if not cluster.serves("ServiceCIDR"):
        return observed.absent("there is no ServiceCIDR")
    if ignores_ranges(cluster):
        return observed.absent("ServiceCIDR is served, but the API server has not made its own")
    cluster.create("service-cidr.yaml", name=namespace.name, cidr=str(WIDE))

    def allocate(name):
        spec = {"ipFamilies": ["IPv6"], "ports": [{"port": 80}]}
        reply = namespace.until(
            f"an address for {name}",
            lambda: namespace.try_create({"kind": "Service", "metadata": {"name": name}, "spec": spec}),
            lambda reply: reply.ok,
        )
        return ipaddress.ip_address(reply.body["spec"]["clusterIP"])

    addresses = [allocate(f"service-{number}") for number in range(SERVICES)]
    outside = [str(address) for address in addresses if address not in FIRST and address not in WIDE]
    assert not outside, f"{len(outside)} of {SERVICES} addresses lie outside every range, such as {outside[0]}"
    return observed.present()
