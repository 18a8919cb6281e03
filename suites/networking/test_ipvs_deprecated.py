import pytest

from kubematrix.parts.kube_proxy import own_proxy

from .forwarding import OWN_PROXY, forwarded
from .ipvs import NEVER_RUN, own_ipvs_proxy


def deprecations(proxy):
    return [line for line in proxy.log().lower().splitlines() if "ipvs" in line and "deprecated" in line]


@pytest.mark.behaviour(
    "networking/ipvs-deprecated",
    default="1.35",
    needs=[*OWN_PROXY["needs"], "ipvs"],
    follows="control-plane",
    docs="https://kep.k8s.io/5495",
    unverified=NEVER_RUN,
    seconds=6,
)
def test_ipvs_deprecated(cluster, namespace, observed):
    """In IPVS mode, kube-proxy MUST log that the mode is deprecated, and still forward Services.

    Nothing breaks yet: the mode is planned to be off by default in 1.40. Move to nftables before then.
    The event IPVSDeprecation is not judged, as kube-proxy records it before it starts to send events.
    """
    with own_ipvs_proxy(cluster) as proxy:
        forwarded(namespace, proxy, "web")
        assert proxy.mode() == "ipvs"
        if not deprecations(proxy):
            return observed.absent("it forwards with no such warning")
    with own_proxy(cluster) as proxy:
        assert not deprecations(proxy), "it also warns in iptables mode"
    return observed.present()
