import pytest

SEARCHES = {"underscore": "_sip._tcp.example.com", "dot": "."}


@pytest.mark.behaviour(
    "networking/relaxed-dns-search",
    gate="RelaxedDNSSearchValidation",
    alpha="1.32",
    default="1.33",
    stable="1.34",
    needs=["node"],
    follows="control-plane",
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/dns-pod-service/#pod-dns-config",
        "https://kep.k8s.io/4427",
    ],
    seconds=3,
)
def test_relaxed_dns_search(namespace, observed):
    """A search domain with an underscore, and a lone dot, MUST be accepted and reach the container's resolv.conf."""

    def pod(name, searches):
        return namespace.pod(name, "cat /etc/resolv.conf", dnsConfig={"searches": searches})

    replies = [namespace.try_create(pod(name, [search]), dry_run=True) for name, search in SEARCHES.items()]
    if all(reply.refused("spec.dnsConfig.searches") for reply in replies):
        namespace.try_create(pod("plain", ["sip.example.com"]), dry_run=True).require()
        return observed.absent("each was refused, though a plain domain is accepted")

    namespace.create(pod("both", list(SEARCHES.values())))
    lines = [line.split() for line in namespace.output_of("both").splitlines()]
    (search,) = [line[1:] for line in lines if line[:1] == ["search"]]
    assert search[-2:] == list(SEARCHES.values())
    return observed.present()
