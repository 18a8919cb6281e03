"""Any of the release's programs with flags of the test's own, where the test reads its log or asks its ports."""

import http.client
import ssl
from contextlib import closing
from typing import NamedTuple

from kubematrix.model.deadlines import scaled
from kubematrix.parts.own_components import _Programs

__all__ = ["Page", "Programs"]

_ANSWER_SECONDS = 20


class Page(NamedTuple):
    status: int
    text: str


class Programs(_Programs):
    """Each runs on `cluster.local_machine()`, and ends with the `with`."""

    def get(self, port: int, path: str, *, tls: bool = False) -> Page | None:
        """Asks the machine's loopback with no credentials. None if nothing answers there."""
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            try:
                connection.sock = self._cluster.local_machine().socket()
                connection.sock.settimeout(scaled(_ANSWER_SECONDS))
                connection.sock.connect(("127.0.0.1", port))
                if tls:
                    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # it signs its own
                    connection.sock = context.wrap_socket(connection.sock)
                connection.request("GET", path)
                reply = connection.getresponse()
                return Page(reply.status, reply.read().decode(errors="replace"))
            except (OSError, http.client.HTTPException):
                return None

    def is_healthy(self, port: int, *, tls: bool = True) -> bool:
        return self.get(port, "/healthz", tls=tls) == (200, "ok")
