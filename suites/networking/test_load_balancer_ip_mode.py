import pytest

from kubematrix.parts.kube_proxy import own_proxy
from kubematrix.testing import dig

from .balancers import CLASS, DOCS
from .forwarding import OWN_PROXY, forwarded, wait_for

BALANCER = "203.0.113.12"


@pytest.mark.behaviour(
    "networking/load-balancer-ip-mode",
    gate="LoadBalancerIPMode",
    alpha="1.29",
    default="1.30",
    stable="1.32",
    docs=[f"{DOCS}#load-balancer-ip-mode", "https://kep.k8s.io/1860"],
    seconds=6,
    **OWN_PROXY,
)
def test_load_balancer_ip_mode(cluster, namespace, observed):
    """kube-proxy MUST let traffic pass to a balancer whose ipMode is Proxy, and short-cut it with the default, VIP."""

    def report(**ingress):
        status = {"status": {"loadBalancer": {"ingress": [{"ip": BALANCER, **ingress}]}}}
        return dig(namespace.patch("Service", "web", status, subresource="status"), "status.loadBalancer.ingress[0]")

    with own_proxy(cluster, elsewhere=BALANCER) as proxy:
        forwarded(namespace, proxy, "web", type="LoadBalancer", loadBalancerClass=CLASS)
        default = report().get("ipMode")
        wait_for(namespace, proxy, "first", BALANCER)
        chosen = report(ipMode="Proxy").get("ipMode")
        forwarded(namespace, proxy, "later")
        reached = proxy.ask(BALANCER).name

    if (default, chosen, reached) == (None, None, "first"):
        return observed.absent("the mode is dropped, and kube-proxy keeps the balancer's address")
    assert (default, chosen, reached) == ("VIP", "Proxy", "elsewhere")
    return observed.present()
