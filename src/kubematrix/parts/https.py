"""A small HTTPS server that the API server can call, with a certificate made to order."""

import base64
import json
import socket
import ssl
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from kubematrix.backends.certificates import Authority, Identity
from kubematrix.model.errors import ClusterError
from kubematrix.testing import Machine, Object

__all__ = ["Server", "https_server"]

HOST = "localhost"
"""A name, not an address: an address never matched a certificate's common name."""
Answer = Callable[[str, Object], Object | None]
"""From a path and the JSON that was sent to the JSON of the reply. None gives a 404."""


@dataclass(frozen=True)
class Server:
    url: str
    authority: str
    """The certificate that signed the server's, in PEM."""
    port: int = 0
    keep_alive: threading.Event = field(default_factory=threading.Event)
    """While it is set, a connection stays open for further requests."""

    def client_config(self, path: str = "/") -> Object:
        """The `clientConfig` of a webhook."""
        return {"url": self.url + path, "caBundle": base64.b64encode(self.authority.encode()).decode()}

    def kubeconfig(self, token: str | None = None) -> str:
        """The text of a kubeconfig that leads here."""
        cluster = {"server": self.url, "certificate-authority-data": self.client_config()["caBundle"]}
        return json.dumps(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": "only",
                "contexts": [{"name": "only", "context": {"cluster": "only", "user": "only"}}],
                "clusters": [{"name": "only", "cluster": cluster}],
                "users": [{"name": "only", "user": {"token": token} if token else {}}],
            }
        )


@contextmanager
def https_server(
    machine: Machine, answer: Answer, *, san: bool = True, name: str = HOST, address: str = "127.0.0.1", port: int = 0
) -> Iterator[Server]:
    """Serves on the machine's loopback. Without `san`, the certificate names the host only as its common name.

    As a Service's endpoint, it takes another `address` of the machine's, and the Service's `name` for its certificate.
    If `answer` raises, the caller gets a 500, and the `with` ends in that assertion or in an error.
    """
    authority = Authority("kubematrix-part")
    tls = _server_context(authority.issue(name, hosts=[name] if san else []))
    keep_alive = threading.Event()
    failures: list[Exception] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            try:
                body = answer(self.path.partition("?")[0], json.loads(sent or "{}"))
                status, content = 404 if body is None else 200, json.dumps(body).encode()
            except Exception as error:
                failures.append(error)
                status, content = 500, b"{}"
            self.close_connection = not keep_alive.is_set()
            self.protocol_version = "HTTP/1.0" if self.close_connection else "HTTP/1.1"
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_GET

        def log_message(self, *_: Any) -> None:
            pass

    def serve(connection: socket.socket) -> None:
        # A caller that distrusts the certificate hangs up in the handshake.
        with suppress(OSError), tls.wrap_socket(connection, server_side=True) as secure:
            secure.settimeout(30)
            Handler(secure, (HOST, 0), None)  # type: ignore[arg-type]

    def accept(listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    with machine.socket() as listener:
        listener.bind((address, port))
        listener.listen(64)
        threading.Thread(target=accept, args=(listener,), daemon=True).start()
        try:
            port = listener.getsockname()[1]
            yield Server(f"https://{name}:{port}", authority.identity.certificate, port, keep_alive)
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            if failures and isinstance(failures[0], AssertionError):
                raise failures[0]
            if failures:
                raise ClusterError(f"the test's own server broke: {failures[0]!r}") from failures[0]


def _server_context(identity: Identity) -> ssl.SSLContext:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:  # ssl loads a key from a file only
        chain = Path(folder, "server.pem")
        chain.write_text(identity.certificate + identity.key, encoding="ascii")
        tls.load_cert_chain(chain)
    return tls
