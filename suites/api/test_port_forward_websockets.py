import re

import pytest

from kubematrix.testing import ClusterError, scaled

from .websockets import offering


@pytest.mark.behaviour(
    "api/port-forward-websockets",
    gate="PortForwardWebsockets",
    alpha="1.30",
    default="1.31",
    needs=["node", "binaries"],
    follows="control-plane",
    docs="https://kep.k8s.io/4006",
    breaking=True,
    remedy="Behind a proxy that mishandles WebSockets, set KUBECTL_PORT_FORWARD_WEBSOCKETS=false. Audit rules for "
    "pods/portforward must take the verb get too.",
    seconds=5,
)
def test_port_forward_websockets(cluster, namespace, observed, tmp_path):
    """The API server MUST take a port-forward tunnelled in a WebSocket, and kubectl MUST reach the pod by it."""
    namespace.start(namespace.web_pod("web"))
    namespace.until("the pod to answer", lambda: namespace.fetch("web", "http://localhost:8080").ok, judged=False)
    path = namespace.path("Pod", "web", "portforward")
    with offering(namespace.api, f"{path}?ports=8080", "SPDY/3.1+portforward.k8s.io") as connection:
        tunnels = connection is not None

    machine, log = cluster.local_machine(), tmp_path / "kubectl.log"
    command = [cluster.program("kubectl"), "-v=6", "-n", namespace.name, "port-forward", "--address=127.0.0.1"]
    env = {"KUBECONFIG": str(cluster.kubeconfig), "HOME": str(tmp_path), **cluster.local_environment(machine)}
    if cluster.gates.get("PortForwardWebsockets"):  # while the gate is alpha, kubectl has to be asked too
        env["KUBECTL_PORT_FORWARD_WEBSOCKETS"] = "true"
    with log.open("wb") as output, machine.running([*command, "web", ":8080"], output, env) as kubectl:

        def port():
            if kubectl.poll() is not None:
                raise ClusterError(f"kubectl ended: {log.read_text()[-1500:]}")
            return re.findall(r"Forwarding from 127\.0\.0\.1:(\d+) ", log.read_text())

        (local,) = cluster.until("kubectl to listen", port)
        with machine.socket() as client, client.makefile("rb") as page:
            client.settimeout(scaled(40))
            client.connect(("127.0.0.1", int(local)))
            client.sendall(b"GET / HTTP/1.0\r\n\r\n")
            assert b"web\n" in iter(page.readline, b"")

    # A WebSocket begins with a GET, and plain SPDY with a POST.
    over_spdy = bool(re.search(rf"POST\W.*{path}", log.read_text()))
    assert over_spdy != tunnels, log.read_text()
    return observed.present() if tunnels else observed.absent("the tunnel is refused, and kubectl uses plain SPDY")
