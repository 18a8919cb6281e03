import threading
from http.server import BaseHTTPRequestHandler

import pytest


def headers_of(cluster, *words):
    """Those of the first request that this command sends."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers)
            self.send_response(200)
            self.end_headers()

        do_DELETE = do_GET

        def log_message(self, *_):
            pass

    def serve():
        connection, address = listener.accept()
        with connection:
            Handler(connection, address, None)

    with cluster.local_machine().socket() as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        threading.Thread(target=serve, daemon=True).start()
        server = f"--server=http://127.0.0.1:{listener.getsockname()[1]}"
        output = cluster.run("kubectl", *words, server, env={"KUBECONFIG": ""})
    assert output.ok, output
    return seen[0]


@pytest.mark.behaviour(
    "kubectl/command-headers", default="1.22", stable="1.35", needs="binaries", docs="https://kep.k8s.io/859"
)
def test_command_headers(cluster, observed):
    """kubectl's requests MUST name their command in Kubectl-Command, and have a Kubectl-Session new to each run."""
    get, delete = (headers_of(cluster, verb, "--raw=/a") for verb in ("get", "delete"))
    assert get["User-Agent"].startswith("kubectl")
    if not (get["Kubectl-Command"] or get["Kubectl-Session"]):
        return observed.absent("neither header is sent")
    assert (get["Kubectl-Command"], delete["Kubectl-Command"]) == ("kubectl get", "kubectl delete")
    assert get["Kubectl-Session"] and delete["Kubectl-Session"] not in (None, get["Kubectl-Session"])
    return observed.present()
