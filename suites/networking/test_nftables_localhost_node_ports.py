import pytest

from kubematrix.parts.kube_proxy import own_proxy
from kubematrix.parts.own_components import Exited

from ..tables import NEVER_SEEN
from .forwarding import OWN_PROXY, forwarded, node_port_answers, refuses, wait_for


@pytest.mark.behaviour(
    "networking/nftables-localhost-node-ports",
    gate="KubeProxyNFTablesLocalhostNodePorts",
    alpha="1.37",
    default="1.38",
    docs="https://kep.k8s.io/6032",
    unverified=NEVER_SEEN,
    seconds=6,
    **OWN_PROXY,
)
def test_nftables_localhost_node_ports(cluster, namespace, observed):
    """In nftables mode, a TCP node port MUST answer on 127.0.0.1 exactly if nodePortAddresses names localhost."""

    def config(*addresses):
        return {"mode": "nftables", "nodePortAddresses": addresses}

    try:
        with own_proxy(cluster, config("primary", "localhost")) as proxy:
            port = forwarded(namespace, proxy, "local", type="NodePort")["spec"]["ports"][0]["nodePort"]
            wait_for(namespace, proxy, "first", "127.0.0.1", port, local=True)
    except Exited as exited:
        assert refuses(exited, "localhost") or refuses(exited, "primary"), exited
        return observed.absent("kube-proxy refuses these addresses for node ports")
    with own_proxy(cluster, config("primary")) as proxy:
        assert node_port_answers(namespace, proxy, localhost="127.0.0.1") == {"localhost": "refused"}
    return observed.present()
