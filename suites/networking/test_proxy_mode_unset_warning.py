import pytest

from kubematrix.parts.kube_proxy import own_proxy

from ..tables import NEVER_SEEN
from .forwarding import OWN_PROXY, forwarded


@pytest.mark.behaviour(
    "networking/proxy-mode-unset-warning",
    default="1.37",
    docs=["https://kep.k8s.io/5343", "https://github.com/kubernetes/kubernetes/pull/139957"],
    unverified=NEVER_SEEN,
    seconds=6,
    **OWN_PROXY,
)
def test_proxy_mode_unset_warning(cluster, namespace, observed):
    """With no mode, kube-proxy MUST run iptables, and warn in its log that the default will become nftables.

    Nothing breaks yet: the new default is planned for 1.40. Name the mode before then.
    """

    def warnings(mode):
        with own_proxy(cluster, {"mode": mode}) as proxy:
            forwarded(namespace, proxy, mode or "unset")
            assert proxy.mode() == "iptables"
            return [line for line in proxy.log().lower().splitlines() if "nftables" in line and "default" in line]

    if not warnings(""):
        return observed.absent("it runs iptables with no such warning")
    assert not warnings("iptables"), "it also warns where the mode is named"
    return observed.present()
