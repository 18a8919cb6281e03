import ipaddress

import pytest

from .ipvs import GONE, ipvs_mode, start_node_pod
from .traffic import wait_for_answer


@pytest.mark.behaviour(
    "networking/ipvs-mode",
    default="1.10",
    stable="1.11",
    until=GONE,
    needs=["controllers", "node", "ipvs"],
    follows="node",
    setup=ipvs_mode,
    docs="https://kubernetes.io/docs/reference/networking/virtual-ips/#proxy-mode-ipvs",
    seconds=8,
    unverified="It has run only on 1.34, in an emulated machine, and has never failed.",
)
def test_ipvs_mode(namespace, observed):
    """In IPVS mode, a ClusterIP MUST be an address of kube-ipvs0 and a virtual server of the kernel's, and answer.

    An older kube-proxy that misses a kernel module falls back to iptables without failing, so the mode is asked for.
    """
    address = namespace.create("service.yaml", name="web")["spec"]["clusterIP"]
    namespace.create(namespace.web_pod("web", labels={"app": "web"}))
    node_pod, mode = start_node_pod(namespace)
    namespace.start(namespace.pod("client", nodeName=node_pod["spec"]["nodeName"]))
    wait_for_answer(namespace, address)
    if mode == "iptables":
        return observed.absent("kube-proxy fell back to iptables")

    assert mode == "ipvs"
    assert f"inet {address}/32" in namespace.exec("node", ["ip", "address", "show", "kube-ipvs0"]).stdout
    virtual_server = f"{int(ipaddress.IPv4Address(address)):08X}:{80:04X}"
    assert virtual_server in namespace.exec("node", ["cat", "/proc/net/ip_vs"]).stdout
    return observed.present()
