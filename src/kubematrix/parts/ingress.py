"""A real ingress controller, Traefik, for the Ingresses of one namespace."""

import base64
import http.client
import json
import socket
import ssl
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from kubematrix.backends.certificates import Authority
from kubematrix.binaries import tools
from kubematrix.model.errors import ClusterError, InputError
from kubematrix.testing import Cluster, Machine, Namespace, Object, WaitExpired, dig
from kubematrix.testing.templates import merged

__all__ = ["IngressController", "ingress_controller"]

TRAEFIK_VERSION = "2.11.2"
"""Version 2 is the last to read the beta Ingress API, which is all that 1.17 and 1.18 have."""
_ACCOUNT = "ingress-controller"
_REQUEST_SECONDS = 10


@dataclass(frozen=True)
class Answer:
    status: int
    """0 where the connection or the TLS handshake failed. `text` then says why."""
    text: str


class IngressController:
    def __init__(self, namespace: Namespace, machine: Machine, ports: dict[str, int]) -> None:
        self._namespace, self._machine, self._ports = namespace, machine, ports
        self._authority = Authority("ingress-ca")

    def create(self, ingress: Object) -> Object:
        """Creates an Ingress of this controller's class."""
        name = self._namespace.name
        if self._namespace.serves("IngressClass"):
            return self._namespace.create(merged(ingress, {"spec": {"ingressClassName": name}}))
        annotations = {"kubernetes.io/ingress.class": name}
        return self._namespace.create(merged(ingress, {"metadata": {"annotations": annotations}}))

    def create_tls_secret(self, name: str, *hosts: str) -> Object:
        """A Secret with a certificate for these hosts. `get` trusts no other certificates."""
        identity = self._authority.issue(name, hosts=hosts)
        data = {"tls.crt": identity.certificate, "tls.key": identity.key}
        secret = {"kind": "Secret", "metadata": {"name": name}, "type": "kubernetes.io/tls", "stringData": data}
        return self._namespace.create(secret)

    def get(self, url: str) -> Answer:
        """One request to the controller. The URL's host is sent as Host and SNI, and is never looked up."""
        parts = urlsplit(url)
        if parts.scheme not in self._ports or not parts.hostname:
            raise InputError(f"{url!r} can't be sent to the ingress controller. Write http://HOST/ or https://HOST/.")
        connection = http.client.HTTPConnection(parts.hostname)
        connection.sock = self._machine.socket()
        try:
            connection.sock.settimeout(_REQUEST_SECONDS)
            connection.sock.connect(("127.0.0.1", self._ports[parts.scheme]))
            if parts.scheme == "https":
                tls = ssl.create_default_context(cadata=self._authority.identity.certificate)
                connection.sock = tls.wrap_socket(connection.sock, server_hostname=parts.hostname)
            connection.request("GET", (parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
            response = connection.getresponse()
            answer = Answer(response.status, response.read().decode(errors="replace"))
        except (OSError, http.client.HTTPException) as error:
            answer = Answer(0, str(error))
        finally:
            connection.close()
        self._namespace.api.note("request", f"ingress: GET {url} -> {answer.status}", answer.text)
        return answer


@contextmanager
def ingress_controller(cluster: Cluster, namespace: Namespace) -> Iterator[IngressController]:
    """Runs Traefik in the control plane's network, with a class that is named as the namespace."""
    cluster.require("node", "machines", "cluster-changes")
    machine, program = cluster.machine(), tools.traefik(TRAEFIK_VERSION)
    cluster.stand_in("an ingress controller")
    cluster.api.note("note", f"the ingress controller is Traefik {TRAEFIK_VERSION}, which is no part of Kubernetes")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        ports = {scheme: _reserve_port(stack.enter_context(machine.socket())) for scheme in ("http", "https")}
        config = _configuration(_provider(cluster, namespace, folder), ports)
        (folder / "traefik.yaml").write_text(json.dumps(config))
        log = folder / "log"
        command: list[str | Path] = [program, f"--configFile={folder / 'traefik.yaml'}"]
        process = stack.enter_context(machine.running(command, stack.enter_context(log.open("wb"))))
        controller = IngressController(namespace, machine, ports)
        try:
            _wait_until_serving(namespace, controller, process)
            yield controller
        except Exception as error:
            tail = log.read_text(errors="replace")[-4000:]
            cluster.api.note("note", "Traefik's log", tail)
            if process.poll() is not None:
                raise ClusterError(f"Traefik ended with status {process.returncode}: {tail}") from error
            raise


def _wait_until_serving(namespace: Namespace, controller: IngressController, process: subprocess.Popen[bytes]) -> None:
    def serving() -> int:
        if process.poll() is not None:
            raise ClusterError("Traefik ended")
        return controller.get("http://nowhere.example/").status

    try:
        namespace.until("Traefik to serve", serving)
    except WaitExpired as error:
        raise ClusterError(str(error)) from None


def _reserve_port(held: socket.socket) -> int:
    # Bound but not listening, its port is given to nobody else, yet Traefik can bind it.
    held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    held.bind(("127.0.0.1", 0))
    return int(held.getsockname()[1])


def _provider(cluster: Cluster, namespace: Namespace, folder: Path) -> Object:
    """Makes the controller's account and class, and returns the settings by which Traefik uses them."""
    for thing in namespace.render_all("networking/ingress-controller.yaml", account=_ACCOUNT):
        if thing["kind"] != "IngressClass" or cluster.serves("IngressClass"):
            namespace.create(thing)
    secret = namespace.wait("Secret", _ACCOUNT, lambda found: dig(found, "data.token"), "to be given a token")
    (folder / "ca.crt").write_bytes(base64.b64decode(secret["data"]["ca.crt"]))
    servers = cluster.in_namespace("default").wait("Endpoints", "kubernetes", lambda found: found.get("subsets"))
    return {
        "endpoint": f"https://{dig(servers, 'subsets[0].addresses[0].ip')}:{dig(servers, 'subsets[0].ports[0].port')}",
        "token": base64.b64decode(secret["data"]["token"]).decode(),
        "certAuthFilePath": str(folder / "ca.crt"),
        "namespaces": [namespace.name],
        "ingressClass": namespace.name,
    }


def _configuration(provider: Object, ports: dict[str, int]) -> Object:
    return {
        "global": {"checkNewVersion": False, "sendAnonymousUsage": False},
        "entryPoints": {
            "http": {"address": f"127.0.0.1:{ports['http']}"},
            "https": {"address": f"127.0.0.1:{ports['https']}", "http": {"tls": {}}},
        },
        "providers": {"providersThrottleDuration": "100ms", "kubernetesIngress": provider},
    }
