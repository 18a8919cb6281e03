"""Two ways between this host's loopback and a cluster's own network. Neither opens anything else."""

import itertools
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING, Protocol

from kubematrix.files import data_file
from kubematrix.model.deadlines import scaled
from kubematrix.testing.machines import Machine

if TYPE_CHECKING:
    from kubematrix.testing.namespace import Namespace

Address = tuple[str, int]
Answer = Callable[[socket.socket, socket.socket], None]
"""Serves one connection: it reads from the first socket, and writes to the second, which may be the same."""
_POD_PORT = 9000
_PROBE_SECONDS = 2
_HEARTBEAT_SECONDS = 15


class Gateway(Protocol):
    def dial(self, address: Address) -> socket.socket:
        """A connection that is made from within the cluster."""

    def answers(self, address: Address) -> bool: ...

    def listening(self, answer: Answer) -> AbstractContextManager[Address]:
        """Yields an address in the cluster. Each connection to it is answered in a thread of this process."""


class MachineGateway:
    """Sockets of this process in the network of one of the cluster's machines. That takes the need "machines"."""

    def __init__(self, machine: Machine, ip: str = "127.0.0.1") -> None:
        self._machine, self._ip = machine, ip

    def dial(self, address: Address) -> socket.socket:
        connection = self._machine.socket()
        try:
            connection.settimeout(scaled(_PROBE_SECONDS))
            connection.connect(address)
        except OSError:
            connection.close()
            raise
        connection.settimeout(None)
        return connection

    def answers(self, address: Address) -> bool:
        with suppress(OSError), self.dial(address):
            return True
        return False

    @contextmanager
    def listening(self, answer: Answer) -> Iterator[Address]:
        with self._machine.socket() as listener:
            listener.bind((self._ip, 0))
            listener.listen(128)
            with accepting(listener, answer):
                yield listener.getsockname()


class PodGateway:
    """A busybox pod that is reached by port-forward, and so needs nothing but the API. data/gateway is its side."""

    def __init__(self, ip: str, local_port: int, password: str) -> None:
        self._ip, self._local_port, self._password = ip, local_port, password
        self._ports = itertools.count(_POD_PORT + 1)

    def dial(self, address: Address) -> socket.socket:
        return self._ask("dial", *address)

    def answers(self, address: Address) -> bool:
        with suppress(OSError), self._ask("probe", *address, round(scaled(_PROBE_SECONDS)) or 1) as connection:
            return bool(connection.recv(1))
        return False

    @contextmanager
    def listening(self, answer: Answer) -> Iterator[Address]:
        def take(call: str) -> None:
            # A port-forward can't be closed halfway, so each direction has its own.
            with suppress(OSError), self._ask("hear", call) as incoming, self._ask("tell", call) as outgoing:
                answer(incoming, outgoing)

        def take_calls() -> None:
            with suppress(OSError), announcements.makefile("r", encoding="ascii") as calls:
                for call in calls:
                    threading.Thread(target=take, args=(call.strip(),), daemon=True).start()

        def keep_alive() -> None:
            with suppress(OSError):
                while not ended.wait(_HEARTBEAT_SECONDS):
                    announcements.sendall(b"\n")

        port, ended = next(self._ports), threading.Event()
        with self._ask("listen", port) as announcements:
            for work in (take_calls, keep_alive):
                threading.Thread(target=work, daemon=True).start()
            try:
                yield self._ip, port
            finally:
                ended.set()
                _end(announcements)

    def _ask(self, *words: object) -> socket.socket:
        connection = socket.create_connection(("127.0.0.1", self._local_port))
        connection.sendall(" ".join(map(str, (self._password, *words))).encode() + b"\n")
        return connection


@contextmanager
def pod_gateway(namespace: "Namespace") -> Iterator[PodGateway]:
    password = secrets.token_hex(16)  # other pods can reach its port too
    variables = {"PASSWORD": password, "SCRIPT": data_file("gateway").read_text(encoding="utf-8").replace("$", "$$")}
    container = {
        "env": [{"name": name, "value": value} for name, value in variables.items()],
        "readinessProbe": {"tcpSocket": {"port": _POD_PORT}, "periodSeconds": 1, "failureThreshold": 30},
    }
    script = f'echo "$SCRIPT" > /tmp/gateway; trap exit TERM; nc -ll -p {_POD_PORT} -e sh /tmp/gateway & wait'
    pod = namespace.start(namespace.pod("gateway", script, container=container))
    with namespace.port_forward("gateway", _POD_PORT) as local_port:
        yield PodGateway(pod["status"]["podIP"], local_port, password)


@contextmanager
def accepting(listener: socket.socket, answer: Answer) -> Iterator[None]:
    """Answers each connection in a thread. Those that are still open at the end are cut."""
    connections: set[socket.socket] = set()

    def serve(connection: socket.socket) -> None:
        with connection, suppress(OSError):
            answer(connection, connection)
        connections.discard(connection)

    def accept() -> None:
        with suppress(OSError):
            while True:
                connections.add(connection := listener.accept()[0])
                threading.Thread(target=serve, args=(connection,), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    try:
        yield
    finally:
        for one in (listener, *connections):
            _end(one)


def _end(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
