"""What `namespace.host_service` returns."""

import base64
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from kubematrix.client.reply import Object
from kubematrix.testing.objects import WAIT_SECONDS, Objects


@dataclass(frozen=True)
class HostService:
    """A way from the cluster to one port of this host's loopback, and a certificate for the server there."""

    port: int
    """The server is to listen on 127.0.0.1, on this port."""
    address: str
    """HOST:PORT, as the API server and pods reach it."""
    folder: Path
    """It holds tls.crt, tls.key and ca.crt."""
    _service: Object | None = field(repr=False)
    _objects: Objects = field(repr=False)

    @property
    def certificate(self) -> Path:
        return self.folder / "tls.crt"

    @property
    def key(self) -> Path:
        return self.folder / "tls.key"

    @property
    def authority(self) -> Path:
        return self.folder / "ca.crt"

    @property
    def ca_bundle(self) -> str:
        """The authority, as a `caBundle` field takes it."""
        return base64.b64encode(self.authority.read_bytes()).decode()

    def client_config(self, path: str = "/") -> Object:
        """The `clientConfig` of an admission or conversion webhook."""
        path = "/" + path.removeprefix("/")
        if self._service:
            return {"service": self._service | {"path": path}, "caBundle": self.ca_bundle}
        return {"url": f"https://{self.address}{path}", "caBundle": self.ca_bundle}

    def wait_listening(self, *, seconds: float = WAIT_SECONDS) -> None:
        """Waits until the server takes connections."""

        def listens() -> bool:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 5):
                return True
            return False

        self._objects.until(f"a server on 127.0.0.1:{self.port}", listens, seconds=seconds, judged=False)
