from ipaddress import ip_address

import pytest

from .backends import service, start
from .probes import ask_by_tcp, expect, lookup, record_type, resolve
from .resolver import ASKS_DNS, CACHED_SECONDS, DOCS, resolver_of

PORTS = [{"name": "shop", "port": 8123}]


@pytest.mark.behaviour(
    "core/dns-services",
    needs=["controllers", "node"],
    uses=(*ASKS_DNS, "endpoint-controllers"),
    docs=f"{DOCS}#services",
    seconds=7,
)
def test_dns_services(cluster, namespace, observed):
    """A Service MUST resolve by its full and partial names to its address, and a headless one to its pods.

    A named port must have an SRV record and a ClusterIP a PTR, and the server must also answer over TCP. An unknown
    name must get NXDOMAIN, and the bare name must be unknown in another namespace.
    """
    name = f"web-{namespace.name}"  # which no search domain of the node's has
    address = namespace.create(service(name, "web", ports=PORTS))["spec"]["clusterIP"]
    namespace.create(service("headless", "web", ports=PORTS, clusterIP="None"))
    other = cluster.new_namespace()
    other.create(other.pod("outsider"))
    members = start(namespace, *(namespace.pod(pod, labels={"app": "web"}) for pod in ("client", "second")))
    api = cluster.in_namespace("default").get("v1/Service", "kubernetes")["spec"]["clusterIP"]
    dns = resolver_of(namespace, "client")
    full, kind = dns.full_name(namespace, name), record_type(address)

    expect(
        namespace,
        "client",
        "the Services' records",
        lookup(record_type(api), f"kubernetes.default.svc.{dns.domain}", api),
        lookup(kind, full, address),
        lookup(kind, dns.full_name(namespace, "headless"), *(pod.address for pod in members)),
        lookup("SRV", f"_shop._tcp.{full}", f"8123 {full}"),
        lookup("PTR", ip_address(address).reverse_pointer, full),
        lookup(kind, dns.full_name(namespace, "missing"), "NXDOMAIN"),
        *(resolve(partial, api) for partial in ("kubernetes.default", "kubernetes.default.svc")),
        *(resolve(partial, address) for partial in (name, f"{name}.{namespace.name}", f"{name}.{namespace.name}.svc")),
        ask_by_tcp(dns.server, full, address),
        seconds=CACHED_SECONDS,
    )
    other.wait_ready("outsider")
    probes = resolve(f"{name}.{namespace.name}", address), resolve(name, "unknown")
    expect(other, "outsider", "another namespace to know the Service by its longer name alone", *probes)
    return observed.present()
