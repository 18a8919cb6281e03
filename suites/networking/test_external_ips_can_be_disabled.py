import pytest

from kubematrix.parts.kube_proxy import own_proxy
from kubematrix.parts.own_components import Exited

from .forwarding import OWN_PROXY, forwarded, wait_for

GATE = "AllowServiceExternalIPs"
EXTERNAL = "203.0.113.11"


@pytest.mark.behaviour(
    "networking/external-ips-can-be-disabled",
    default="1.36",
    covers=GATE,
    docs="https://kep.k8s.io/5707",
    seconds=6,
    **OWN_PROXY,
)
def test_external_ips_can_be_disabled(cluster, namespace, observed):
    """With AllowServiceExternalIPs off, kube-proxy MUST forward a Service's cluster IP, and not its external IP.

    The gate is on by default. Upstream plans to turn it off in a later release.
    """
    try:
        with own_proxy(cluster, {"featureGates": {GATE: False}}, elsewhere=EXTERNAL) as proxy:
            forwarded(namespace, proxy, "web", externalIPs=[EXTERNAL])
            reached = proxy.ask(EXTERNAL).name
    except Exited as exited:
        assert f"unrecognized feature gate: {GATE}" in exited.log, exited
        return observed.absent("kube-proxy has no such gate")
    if reached == "first":
        return observed.absent("kube-proxy ignores the gate, and forwards the external IP")
    assert reached == "elsewhere"
    with own_proxy(cluster, {"featureGates": {GATE: True}}, elsewhere=EXTERNAL) as proxy:
        wait_for(namespace, proxy, "first", EXTERNAL)
    return observed.present()
