import pytest

from .backends import DOCS, service
from .probes import expect, lookup, record_type
from .resolver import ASKS_DNS, CACHED_SECONDS, resolver_of


@pytest.mark.behaviour(
    "core/dns-external-name", needs=["node"], uses=ASKS_DNS, docs=f"{DOCS}service/#externalname", seconds=5
)
def test_dns_external_name(namespace, observed):
    """An ExternalName Service MUST be a CNAME for its present target, and an address record once it is a ClusterIP."""
    addresses = {name: namespace.create(service(name))["spec"]["clusterIP"] for name in ("first", "second")}
    namespace.start(namespace.pod("client"))
    dns = resolver_of(namespace, "client")
    first, second = (dns.full_name(namespace, name) for name in addresses)

    def expect_records(what, address, *aliases):
        """The whole answer is compared, so an earlier one must be gone."""
        probe = lookup(record_type(address), dns.full_name(namespace, "alias"), address, *aliases)
        expect(namespace, "client", what, probe, seconds=CACHED_SECONDS)

    namespace.create(service("alias", type="ExternalName", externalName=first))
    expect_records("a CNAME for the target", addresses["first"], first)
    namespace.patch("Service", "alias", {"spec": {"externalName": second}})
    expect_records("a CNAME for the new target", addresses["second"], second)
    changed = namespace.patch("Service", "alias", {"spec": {"type": "ClusterIP", "externalName": None}})
    expect_records("an address of its own, and no CNAME", changed["spec"]["clusterIP"])
    return observed.present()
