import pytest

from .backends import service, start
from .probes import expect, lookup, record_type
from .resolver import ASKS_DNS, CACHED_SECONDS, DOCS, resolver_of


@pytest.mark.behaviour(
    "core/dns-pod-names",
    needs=["controllers", "node"],
    uses=(*ASKS_DNS, "endpoint-controllers"),
    docs=f"{DOCS}#pod-hostname-and-subdomain-field",
    seconds=5,
)
def test_dns_pod_names(namespace, observed):
    """A pod with a hostname and a subdomain MUST have that name, and resolve by it under a headless Service."""
    namespace.create(service("served", "member", clusterIP="None"))
    named, _ = start(
        namespace,
        namespace.pod("named", labels={"app": "member"}, hostname="alpha", subdomain="served"),
        namespace.pod("client", labels={"app": "member"}, hostname="beta", subdomain="unserved"),
    )
    dns, kind = resolver_of(namespace, "client"), record_type(named.address)
    full = dns.full_name(namespace, "alpha.served")
    seen = namespace.exec("named", "hostname; hostname -f").stdout.split()
    assert seen == ["alpha", full], f"the pod's short and full host names must be alpha and {full}, not {seen}"
    expect(
        namespace,
        "client",
        "a record for the pod under the Service, and none for the other",
        lookup(kind, full, named.address),
        # The Service selects that pod too, but is not its subdomain.
        *(lookup(kind, dns.full_name(namespace, name), "NXDOMAIN") for name in ("beta.unserved", "beta.served")),
        seconds=CACHED_SECONDS,
    )
    return observed.present()
