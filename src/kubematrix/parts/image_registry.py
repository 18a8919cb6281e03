"""A registry with one image, on a node's loopback, where container runtimes pull over plain HTTP."""

import base64
import hashlib
import json
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from kubematrix.binaries import host, images, tools
from kubematrix.parts.kubelet_plugins import node_machine
from kubematrix.testing import Cluster, Object

__all__ = ["ImageRegistry", "image_registry"]

_OCI = "application/vnd.oci.image"
_MANIFEST = f"{_OCI}.manifest.v1+json"


class ImageRegistry:
    def __init__(self, node: str, port: int, private: bool) -> None:
        self.node, self._address = node, f"localhost:{port}"
        repository = f"busybox-{secrets.token_hex(4)}"
        self.image = f"{self._address}/{repository}:1"
        """A busybox with sh and sleep, which no node has yet."""
        self.asked = threading.Event()
        """Set by the first request."""
        self.answering = threading.Event()
        """While it is cleared, requests wait."""
        self.answering.set()
        self._login = base64.b64encode(f"reader:{secrets.token_hex(8)}".encode()).decode() if private else None
        self._contents = _contents(repository)

    def pull_secret(self, name: str) -> Object:
        """The manifest of a Secret with the password."""
        logins = json.dumps({"auths": {self._address: {"auth": self._login or ""}}})
        kind = {"kind": "Secret", "type": "kubernetes.io/dockerconfigjson"}
        return kind | {"metadata": {"name": name}, "stringData": {".dockerconfigjson": logins}}

    def _answer(self, path: str, authorization: str | None) -> tuple[int, dict[str, str], bytes]:
        self.asked.set()
        self.answering.wait()
        if self._login and authorization != f"Basic {self._login}":
            return 401, {"WWW-Authenticate": 'Basic realm="kubematrix"'}, b""
        if (content := self._contents.get(path.partition("?")[0])) is None:
            return 404, {}, b""
        kind = _MANIFEST if "/manifests/" in path else "application/octet-stream"
        return 200, {"Content-Type": kind, "Docker-Content-Digest": _digest(content)}, content


@contextmanager
def image_registry(cluster: Cluster, *, private: bool = False, node: str | None = None) -> Iterator[ImageRegistry]:
    """Only pods on `registry.node` can pull from it. A `private` one asks for a password."""
    machine = node_machine(cluster, node)
    cluster.stand_in("an image registry")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, headers, content = registry._answer(self.path, self.headers.get("Authorization"))
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(content))}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

        do_HEAD = do_GET

        def log_message(self, *_: Any) -> None:
            pass

    def serve(connection: socket.socket) -> None:
        with suppress(OSError), connection:
            connection.settimeout(60)
            if connection.recv(1, socket.MSG_PEEK) == b"\x16":  # TLS, which a runtime may try first
                connection.recv(1 << 16)
                connection.sendall(b"HTTP/1.0 400 Bad Request\r\n\r\n")
            else:
                Handler(connection, ("localhost", 0), None)  # type: ignore[arg-type]

    def accept() -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    with machine.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen(64)
        registry = ImageRegistry(machine.name, listener.getsockname()[1], private)
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield registry
        finally:
            registry.answering.set()
            listener.shutdown(socket.SHUT_RDWR)


def _contents(repository: str) -> dict[str, bytes]:
    """By path. The label gives the image an id of its own, by which a kubelet remembers who pulled it."""
    layer = images.layer({"bin/busybox": tools.busybox().read_bytes()}, {"bin/sh": "busybox", "bin/sleep": "busybox"})
    config = {
        "architecture": host.go_arch(),
        "os": "linux",
        "config": {"Cmd": images.IDLE, "Env": ["PATH=/bin"], "Labels": {"name": repository}},
        "rootfs": {"type": "layers", "diff_ids": [_digest(layer)]},
    }
    blobs = {"config.v1+json": json.dumps(config).encode(), "layer.v1.tar": layer}
    first, *rest = (
        {"mediaType": f"{_OCI}.{kind}", "digest": _digest(blob), "size": len(blob)} for kind, blob in blobs.items()
    )
    manifest = json.dumps({"schemaVersion": 2, "mediaType": _MANIFEST, "config": first, "layers": rest}).encode()
    return {
        "/v2/": b"{}",
        **{f"/v2/{repository}/manifests/{name}": manifest for name in ("1", _digest(manifest))},
        **{f"/v2/{repository}/blobs/{_digest(blob)}": blob for blob in blobs.values()},
    }


def _digest(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"
