"""The cluster whose kube-proxy is in IPVS mode, and a pod that sees its node's network."""

from kubematrix.testing import Setup

GONE = "1.43"
"""The plan of KEP-5495, by which IPVS mode is also behind a gate that is off from 1.40."""
REUSE_MODE = "2"
"""Neither the kernel's own 1, nor the 0 that kube-proxy used to force."""


def ipvs_mode(version):
    if version.at_least(GONE):
        return Setup()
    gates = {"KubeProxyIPVS": True} if version.at_least("1.40") else {}
    return Setup(gates=gates, proxy_config={"mode": "ipvs"}, sysctls={"net.ipv4.vs.conn_reuse_mode": REUSE_MODE})


def start_node_pod(namespace):
    """Starts the pod "node" in a node's network, and returns it with the mode that kube-proxy reports there."""
    pod = namespace.start(namespace.pod("node", hostNetwork=True))
    url = "http://127.0.0.1:10249/proxyMode"
    return pod, namespace.until("kube-proxy to name its mode", lambda: namespace.fetch("node", url).stdout)
