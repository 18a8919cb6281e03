import pytest

from kubematrix.parts.kube_proxy import CLIENT, own_proxy

from .forwarding import OWN_PROXY, forwarded, service, wait_for

ADDRESSES = {"Cluster": "203.0.113.21", "Local": "203.0.113.22"}
NO_PROXY = {"labels": {"service.kubernetes.io/service-proxy-name": "kubematrix-none"}}


@pytest.mark.behaviour(
    "networking/external-ips-traffic-policy",
    default="1.29",
    wants_node=True,
    follows="control-plane",
    docs="https://kubernetes.io/docs/reference/networking/virtual-ips/#external-traffic-policy",
    seconds=6,
)
def test_external_ips_traffic_policy(cluster, namespace, observed):
    """A ClusterIP Service with externalIPs MUST take externalTrafficPolicy, and with Local keep the client's address.

    The policy defaults to Cluster.
    """

    def try_create(name, **spec):
        made = service(name, externalIPs=[ADDRESSES["Local"]], **spec)
        made["metadata"] |= NO_PROXY  # or every node would claim the address
        return namespace.try_create(made)

    unset, local = try_create("unset"), try_create("set", externalTrafficPolicy="Local")
    if local.refused("spec.externalTrafficPolicy") and unset.dropped("spec.externalTrafficPolicy"):
        return observed.absent("the policy is refused, and has no default")
    assert [reply.require()["spec"].get("externalTrafficPolicy") for reply in (unset, local)] == ["Cluster", "Local"]

    observed.present_so_far(*OWN_PROXY["needs"])
    sources = {}
    with own_proxy(cluster) as proxy:
        for policy, address in ADDRESSES.items():
            forwarded(namespace, proxy, policy.lower(), externalIPs=[address], externalTrafficPolicy=policy)
            sources[policy] = wait_for(namespace, proxy, "first", address).source
    assert sources["Local"] == CLIENT != sources["Cluster"], sources
    return observed.present()
