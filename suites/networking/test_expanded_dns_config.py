import pytest

SEARCHES = [f"number-{number}.of-many-domains.kubematrix.test" for number in range(33)]
FIELD = "spec.dnsConfig.searches"
OLD_LIMIT = 6


@pytest.mark.behaviour(
    "networking/expanded-dns-config",
    gate="ExpandedDNSConfig",
    alpha="1.22",
    default="1.26",
    stable="1.28",
    wants_node=True,
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/dns-pod-service/#dns-search-domain-list-limits",
        "https://kep.k8s.io/2595",
    ],
    seconds=4,
)
def test_expanded_dns_config(namespace, observed):
    """A pod MUST be allowed 32 search domains, over 256 characters in all, but not 33, and get them in resolv.conf."""

    def pod(count):
        config = {"nameservers": ["127.0.0.1"], "searches": SEARCHES[:count]}
        return namespace.pod("searcher", "cat /etc/resolv.conf", dnsPolicy="None", dnsConfig=config)

    old, most, more = (namespace.try_create(pod(count), dry_run=True) for count in (OLD_LIMIT, 32, 33))
    old.require()
    if most.refused(FIELD, f"more than {OLD_LIMIT} search paths"):
        return observed.absent(f"more than {OLD_LIMIT} are refused")
    most.require()
    assert more.refused(FIELD, "more than 32 search paths"), more

    observed.present_so_far("node")
    namespace.create(pod(32))
    (search,) = [line.split()[1:] for line in namespace.output_of("searcher").splitlines() if line.startswith("search")]
    if search == SEARCHES[:OLD_LIMIT]:
        return observed.absent(f"the kubelet keeps only the first {OLD_LIMIT}")
    assert search == SEARCHES[:32]
    return observed.present()
