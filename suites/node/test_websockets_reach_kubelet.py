import re

import pytest

from . import kubelet


@pytest.mark.behaviour(
    "node/websockets-reach-kubelet",
    gate="ExtendWebSocketsToKubelet",
    also_gates="NodeDeclaredFeatures",
    default="1.36",
    needs=["node", "binaries"],
    breaking=True,
    remedy="Let any proxy between the API server and the kubelets pass WebSockets, as well as SPDY.",
    docs="https://kep.k8s.io/4006",
    seconds=5,
)
def test_websockets_reach_kubelet(cluster, namespace, observed):
    """The API server MUST pass the WebSocket of kubectl exec on to the kubelet, and not translate it to SPDY."""
    node = namespace.start(namespace.pod("a"))["spec"]["nodeName"]

    def received():
        return kubelet.metric(cluster, node, "kubelet_websocket_streaming_requests_total", subresource="exec")

    before = received()
    output = cluster.run("kubectl", "-v=6", "exec", "-i", "-n", namespace.name, "a", "--", "rev", stdin="olleh\n")
    assert output.stdout.strip() == "hello", output
    if re.search(r"POST.*/exec\?", output.stderr):
        return observed.absent("kubectl itself speaks SPDY")
    if received() == before:
        return observed.absent("the command runs, and the kubelet counts no WebSocket")
    return observed.present()
