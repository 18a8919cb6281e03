"""A server on this host as a Service of the cluster, and a Service of the cluster as a port of this host."""

import secrets
import socket
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from kubematrix.backends.native.sandbox import relay
from kubematrix.client.reply import Object, dig
from kubematrix.files import write_atomically
from kubematrix.model.deadlines import scaled
from kubematrix.model.errors import InputError, unknown_choice
from kubematrix.testing.cluster import Cluster
from kubematrix.testing.gateways import Address, Gateway, MachineGateway, accepting, pod_gateway
from kubematrix.testing.host_service import HostService
from kubematrix.testing.machines import Machine
from kubematrix.testing.namespace import Namespace
from kubematrix.testing.objects import Context

_LOOPBACK = "127.0.0.1"


def host_service(
    context: Context,
    namespace: Namespace,
    name: str,
    port: int | None,
    service_port: int,
    folder: str | Path | None,
    hosts: Sequence[str],
) -> HostService:
    for number in (service_port, *([] if port is None else [port])):
        if not (isinstance(number, int) and 0 < number < 65536):
            raise InputError(f"{number!r} is not a port. Give a number from 1 to 65535.")
    if context.outlives_closers:
        raise InputError("this host service would end with the first test. Let the set-up of cluster.once yield.")
    port, access, closers = port or _free_port(), context.running.access, context.closers
    greeting, is_open = secrets.token_hex(8).encode(), threading.Event()

    def answer(incoming: socket.socket, outgoing: socket.socket) -> None:
        if not is_open.is_set():  # our own probes never reach the user's server
            return outgoing.sendall(greeting)
        try:
            server = socket.create_connection((_LOOPBACK, port))
        except OSError as error:
            return namespace.api.note("note", f"the cluster called {name}, but {_LOOPBACK}:{port} failed", str(error))
        with server:
            relay.join(incoming, outgoing, server)

    names = [f"{name}.{namespace.name}{suffix}" for suffix in (".svc", ".svc.cluster.local", "")]
    folder = Path(folder or closers.enter_context(tempfile.TemporaryDirectory(prefix="kubematrix-tls-"))).absolute()
    _write_certificate(folder, [*names, name, "localhost", _LOOPBACK, *([hosts] if isinstance(hosts, str) else hosts)])
    gateway = _gateway(context)
    ip, entrance = closers.enter_context(gateway.listening(answer))
    if ip == _LOOPBACK:  # with no node, nothing would carry a Service's address
        address, service = f"{ip}:{entrance}", None
    else:
        target = _create_service(namespace, name, service_port, (ip, entrance))
        closers.callback(context.api.quiet.request, "DELETE", namespace.path("v1/Service", name))
        callers: list[Gateway] = [MachineGateway(Machine(*one)) for one in access.machines.items()] or [gateway]
        namespace.until(
            f"the Service {name} to lead to this host",
            lambda: all(_greets(caller, target, greeting) for caller in callers),
            judged=False,
        )
        address = f"{names[0]}:{service_port}"
        service = {"namespace": namespace.name, "name": name, "port": service_port}
    is_open.set()
    return HostService(port, address, folder, service, namespace)


def service_address(service: Object, port: int | str | None) -> Address:
    if (ip := dig(service, "spec.clusterIP", "None")) == "None":
        name = service["metadata"]["name"]
        raise InputError(f"the Service {name} has no address of its own. Use port_forward with ready_pod.")
    return ip, _port_of(service, port)["port"]


def node_address(context: Context, service: Object, port: int | str | None, node: str | None) -> Address:
    if not (node_port := _port_of(service, port).get("nodePort")):
        raise InputError(f"the Service {service['metadata']['name']} has no node port. Give it the type NodePort.")
    cluster = Cluster(context)
    cluster.require("node")
    nodes = {one["metadata"]["name"]: one for one in (cluster.list("Node") if node else cluster.nodes())}
    if (node := node or next(iter(nodes), "")) not in nodes:
        raise unknown_choice("node", node, nodes)
    return next(one["address"] for one in nodes[node]["status"]["addresses"] if one["type"] == "InternalIP"), node_port


@contextmanager
def forward(context: Context, namespace: Namespace, what: str, address: Address, seconds: float) -> Iterator[int]:
    Cluster(context).require("node")
    gateway = _gateway(context)

    def answer(incoming: socket.socket, outgoing: socket.socket) -> None:
        with gateway.dial(address) as server:
            relay.join(incoming, outgoing, server)

    namespace.until(f"{what} to take connections", lambda: gateway.answers(address), seconds=seconds)
    with socket.create_server((_LOOPBACK, 0), backlog=128) as listener, accepting(listener, answer):
        yield listener.getsockname()[1]


def _gateway(context: Context) -> Gateway:
    if not context.gateway:
        cluster = Cluster(context)
        with context.api.unrecorded():
            if not cluster.offers("machines"):
                context.gateway = context.closers.enter_context(pod_gateway(cluster.new_namespace()))
            elif context.running.access.spec.nodes:
                own_ip = dig(cluster.get("v1/Endpoints", "kubernetes"), "subsets[0].addresses[0].ip")
                context.gateway = MachineGateway(cluster.machine(), own_ip)
            else:
                context.gateway = MachineGateway(cluster.machine())
    return context.gateway


def _create_service(namespace: Namespace, name: str, port: int, target: Address) -> Address:
    spec = {"ports": [{"port": port, "targetPort": target[1]}]}
    reply = namespace.try_create({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec})
    if reply.status in (409, 422):
        remedy = "Delete it first, or choose another name" if reply.status == 409 else "Choose another name"
        raise InputError(f"{name!r} can't name a host service: {reply.message}. {remedy}.")
    ip = reply.require()["spec"]["clusterIP"]
    # Not an EndpointSlice: every release routes Endpoints, and before 1.34 an APIService is looked up in them alone.
    subset = {"addresses": [{"ip": target[0]}], "ports": [{"port": target[1]}]}
    namespace.apply({"apiVersion": "v1", "kind": "Endpoints", "metadata": {"name": name}, "subsets": [subset]})
    return ip, port


def _greets(caller: Gateway, address: Address, greeting: bytes) -> bool:
    with suppress(OSError), caller.dial(address) as connection:
        connection.settimeout(scaled(5))
        return connection.recv(len(greeting)) == greeting
    return False


def _free_port() -> int:
    with socket.socket() as held:
        held.bind((_LOOPBACK, 0))
        return int(held.getsockname()[1])


def _write_certificate(folder: Path, hosts: list[str]) -> None:
    from kubematrix.backends.certificates import Authority

    authority = Authority("kubematrix-host-service")
    try:
        identity = authority.issue("host-service", hosts=hosts)
        folder.mkdir(parents=True, exist_ok=True)
        files = {"ca.crt": authority.identity.certificate, "tls.key": identity.key, "tls.crt": identity.certificate}
        for name, content in files.items():
            write_atomically(folder / name, content.encode(), mode=0o600)
    except ValueError as error:
        raise InputError(f"no certificate can be made for {', '.join(hosts)}: {error}") from None
    except OSError as error:
        raise InputError(f"can't write a certificate into {folder}: {error.strerror}. Choose another folder.") from None


def _port_of(service: Object, wanted: int | str | None) -> Object:
    ports = [port for port in dig(service, "spec.ports", []) if port["protocol"] == "TCP"]
    found = [port for port in ports if wanted is None or wanted in (port["port"], port.get("name"))]
    if len(found) != 1:
        choices = ", ".join(str(port["port"]) for port in ports) or "none"
        cause = "needs its port named" if found else f"has no TCP port {wanted or 'at all'}"
        raise InputError(f"the Service {service['metadata']['name']} {cause}. Its TCP ports are: {choices}")
    chosen: Object = found[0]
    return chosen
