import pytest

from kubematrix.parts.kube_proxy import own_proxy

from .forwarding import OWN_PROXY, forwarded
from .ipvs import NEVER_RUN, own_ipvs_proxy

SETTING = "net.ipv4.conf.all.route_localnet"


@pytest.mark.behaviour(
    "networking/ipvs-leaves-route-localnet",
    default="1.21",
    needs=[*OWN_PROXY["needs"], "ipvs"],
    follows="control-plane",
    docs="https://github.com/kubernetes/kubernetes/blob/master/CHANGELOG/CHANGELOG-1.21.md",
    breaking=True,
    remedy=f"Set {SETTING} yourself on IPVS nodes that rely on it. Only a new or rebooted node shows the change.",
    unverified=NEVER_RUN,
    seconds=8,
)
def test_ipvs_leaves_route_localnet(cluster, namespace, observed):
    """In IPVS mode, kube-proxy MUST leave net.ipv4.conf.all.route_localnet at 0."""
    with own_proxy(cluster) as proxy:
        forwarded(namespace, proxy, "control")
        assert proxy.sysctl(SETTING) == "1", "iptables mode doesn't set it either"
    with own_ipvs_proxy(cluster) as proxy:
        forwarded(namespace, proxy, "web")
        assert proxy.mode() == "ipvs"
        value = proxy.sysctl(SETTING)
    if value == "1":
        return observed.absent("kube-proxy has set it to 1")
    assert value == "0"
    return observed.present()
