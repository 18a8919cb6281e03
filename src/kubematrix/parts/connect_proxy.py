"""An HTTP CONNECT proxy on a Unix socket, as an API server's egress selector uses one."""

import select
import socket
import socketserver
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from kubematrix.testing import Cluster, Object

__all__ = ["ConnectProxy", "connect_proxy"]


@dataclass(frozen=True)
class ConnectProxy:
    connection: Object
    """For an entry of an EgressSelectorConfiguration's `egressSelections`."""
    targets: list[str]
    """The HOST:PORT of each tunnel that was asked for."""


@contextmanager
def connect_proxy(cluster: Cluster) -> Iterator[ConnectProxy]:
    """Whatever host is asked for, a tunnel leads to that port on the loopback of `cluster.local_machine()`."""
    cluster.stand_in("an egress proxy")
    machine = cluster.local_machine()
    targets: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_CONNECT(self) -> None:
            targets.append(self.path)
            with suppress(OSError), machine.socket() as onward:
                onward.connect(("127.0.0.1", int(self.path.rpartition(":")[2])))
                self.send_response(200)
                self.end_headers()
                _carry(self.connection, onward)

        def log_message(self, *_: Any) -> None:
            pass

    with tempfile.TemporaryDirectory(prefix="kubematrix-") as folder:
        path = str(Path(folder, "proxy.sock"))
        with socketserver.ThreadingUnixStreamServer(path, Handler) as server:
            server.daemon_threads = True
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield ConnectProxy({"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": path}}}, targets)
            finally:
                server.shutdown()


def _carry(one: socket.socket, other: socket.socket) -> None:
    while True:
        for source in select.select([one, other], [], [])[0]:
            if not (data := source.recv(65536)):
                return
            (other if source is one else one).sendall(data)
