import pytest

from kubematrix.parts.kube_proxy import SECOND_ADDRESS, iptables_rules, own_proxy
from kubematrix.parts.own_components import Exited

from .forwarding import OWN_PROXY, forwarded, node_port_answers, refuses

GATE = "NFTablesProxyMode"


@pytest.mark.behaviour(
    "networking/nftables-mode",
    gate=GATE,
    alpha="1.29",
    default="1.31",
    stable="1.33",
    docs=[
        "https://kubernetes.io/docs/reference/networking/virtual-ips/#proxy-mode-nftables",
        "https://kep.k8s.io/3866",
    ],
    seconds=8,
    **OWN_PROXY,
)
def test_nftables_mode(cluster, namespace, observed):
    """In nftables mode, kube-proxy MUST forward a Service by its own table, and open no node port on localhost.

    Where the mode needs no gate, node ports are also kept to the Node's own address.
    """
    try:
        with own_proxy(cluster, {"mode": "nftables"}) as proxy:
            address = forwarded(namespace, proxy, "inner")["spec"]["clusterIP"]
            assert f" {address} " in proxy.nftables_rules()
            assert address not in iptables_rules(proxy.machine)
            answers = node_port_answers(namespace, proxy, localhost="127.0.0.1", second=SECOND_ADDRESS)
    except Exited as exited:
        assert refuses(exited, "nftables"), exited
        return observed.absent("kube-proxy refuses the mode")
    assert answers["localhost"] == "refused"
    assert answers["second"] == "refused" or cluster.gates.get(GATE), answers
    return observed.present()
