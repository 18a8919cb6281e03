import pytest

from ..pods.containers import IDLE
from .backends import service

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
PAGE = "/some/page?asked=1"
PORTS = [{"name": "left", "port": 80, "targetPort": 8080}, {"name": "right", "port": 81, "targetPort": 8081}]
# The echo is a header, so that HEAD gets it too.
ECHOES = rf"""
cat > /tmp/echo <<'END'
read -r method page _
while read -r header && [ ${{#header}} -gt 1 ]; do :; done
printf 'HTTP/1.1 200 OK\r\nEcho: %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n' "$1 $method $page"
END
for port in 8080 8081; do nc -ll -p $port -e sh /tmp/echo $port & done
{IDLE}
"""
ROUTES = [
    ("Pod", "8080", 8080),
    ("Pod", "8081", 8081),
    ("Service", "left", 8080),
    ("Service", "right", 8081),
    ("Service", "81", 8081),
]
"""The port that is asked for, and the pod's port at which the request must arrive."""


@pytest.mark.behaviour(
    "core/api-proxy",
    needs=["controllers", "node"],
    follows="control-plane",
    uses=("endpoint-controllers", "pod-network", "scheduler"),
    docs="https://kubernetes.io/docs/tasks/access-application-cluster/access-cluster-services/",
    seconds=5,
)
def test_api_proxy(namespace, observed):
    """The API server's proxy MUST pass each method and the path to a pod or a Service, at the port asked for."""

    def ask(kind, port, method="GET"):
        return namespace.api.request(method, namespace.path(kind, f"echo:{port}", "proxy") + PAGE)

    def echo(kind, port, method="GET"):
        reply = ask(kind, port, method)
        return reply.headers.get("Echo") if reply.ok else str(reply)

    def check(kind, port, target):
        what = f"the proxy to reach the pod's port {target} by the port {port} of the {kind}"
        namespace.until(what, lambda: echo(kind, port), lambda seen: seen == f"{target} GET {PAGE}", seconds=45)
        for method in METHODS:
            seen, wanted = echo(kind, port, method), f"{target} {method} {PAGE}"
            assert seen == wanted, f"by the port {port} of the {kind}, the pod must get {wanted!r}, not {seen!r}"

    namespace.create(service("echo", "echo", ports=PORTS))
    namespace.start(namespace.pod("echo", ECHOES, labels={"app": "echo"}))
    for route in ROUTES:
        check(*route)
    for port in ("missing", "8080"):  # the pod listens on the second, but it is no port of the Service
        reply = ask("Service", port)
        assert (reply.status, reply.body.get("kind")) == (503, "Status"), (
            f"the Service has no port {port}, so the API server must answer 503, not {reply}"
        )
    return observed.present()
