"""The cluster whose kube-proxy is in IPVS mode, and a pod that sees its node's network."""

from kubematrix.testing import Setup

SETUP = Setup(proxy_config={"mode": "ipvs"})


def start_node_pod(namespace):
    """Starts the pod "node" in a node's network, and returns it with the mode that kube-proxy reports there."""
    pod = namespace.start(namespace.pod("node", hostNetwork=True))
    url = "http://127.0.0.1:10249/proxyMode"
    return pod, namespace.until("kube-proxy to name its mode", lambda: namespace.fetch("node", url).stdout)
