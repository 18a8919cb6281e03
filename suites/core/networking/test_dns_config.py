import pytest

from .backends import service
from .probes import expect, resolve
from .resolver import ASKS_DNS, CACHED_SECONDS, DOCS, resolv_conf, resolver_of

SPARE_SERVER = "127.0.0.77"
"""On the pod's own loopback. It tells the given servers from the cluster's."""


@pytest.mark.behaviour("core/dns-config", needs=["node"], uses=ASKS_DNS, docs=f"{DOCS}#pod-dns-config", seconds=7)
def test_dns_config(cluster, namespace, observed):
    """With the dnsPolicy None, a pod MUST have and use just the servers, search list and options of its dnsConfig."""
    other, name = cluster.new_namespace(), f"web-{namespace.name}"  # which no search domain of the node's has
    address = other.create(service(name))["spec"]["clusterIP"]
    namespace.start(namespace.pod("plain"))
    dns = resolver_of(namespace, "plain")

    servers, searches = [dns.server, SPARE_SERVER], [f"{other.name}.svc.{dns.domain}"]
    config = {"nameservers": servers, "searches": searches, "options": [{"name": "ndots", "value": "3"}]}
    namespace.start(namespace.pod("configured", dnsPolicy="None", dnsConfig=config))
    seen = resolv_conf(namespace, "configured")
    wanted = {"nameserver": servers, "search": searches, "options": ["ndots:3"]}
    assert seen == wanted, f"the pod's resolv.conf must hold {wanted}, not {seen}"

    what = "the bare name to resolve by the given search list"
    expect(namespace, "configured", what, resolve(name, address), seconds=CACHED_SECONDS)
    probes = resolve(f"{name}.{other.name}", address), resolve(name, "unknown")
    expect(namespace, "plain", "a pod with the default policy to know the longer name alone", *probes)
    return observed.present()
