"""The cluster whose kube-proxy is in IPVS mode, and a pod that sees its node's network."""

from kubematrix.parts.kube_proxy import own_proxy
from kubematrix.testing import Setup

GONE = "1.43"
"""The plan of KEP-5495, by which IPVS mode is also behind a gate that is off from 1.40."""
NEVER_RUN = "It has never run in IPVS mode, for want of a kernel with IPVS. It follows upstream's source and notes."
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


def own_ipvs_proxy(cluster):
    """On a machine that no other kube-proxy or pod has touched."""
    return own_proxy(cluster, {"mode": "ipvs", "featureGates": ipvs_mode(cluster.version).gates})
