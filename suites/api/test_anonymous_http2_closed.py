import socket
import ssl
from urllib.parse import urlsplit

import pytest

from kubematrix.parts.own_components import own_apiserver
from kubematrix.testing import scaled

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
DATA, HEADERS, SETTINGS, GOAWAY = 0, 1, 4, 7
END_STREAM, END_HEADERS = 1, 4


def frame(kind, flags=0, stream=0, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def on_one_connection(api):
    """What comes of two requests for /livez in a row: their bodies, and a GOAWAY if the server sends one."""
    server = urlsplit(api.endpoint.server)
    headers = {":method": "GET", ":scheme": "https", ":authority": server.netloc, ":path": "/livez"}
    # HPACK's plainest form: a zero, and then the name and the value, each after its length.
    fields = ((name.lower().encode(), value.encode()) for name, value in (headers | api.endpoint.headers()).items())
    block = b"".join(bytes([0, len(name), *name, len(value), *value]) for name, value in fields)
    tls = ssl.create_default_context(cadata=b"".join(api.endpoint.tls.get_ca_certs(binary_form=True)))
    tls.set_alpn_protocols(["h2"])
    seen = []
    with (
        socket.create_connection((server.hostname, server.port), timeout=scaled(40)) as plain,
        tls.wrap_socket(plain, server_hostname=server.hostname) as connection,
        connection.makefile("rb") as incoming,
    ):
        assert connection.selected_alpn_protocol() == "h2"
        connection.sendall(PREFACE + frame(SETTINGS))
        for stream in (1, 3):
            connection.sendall(frame(HEADERS, END_STREAM | END_HEADERS, stream, block))
            while head := incoming.read(9):
                payload, kind, flags = incoming.read(int.from_bytes(head[:3])), head[3], head[4]
                if kind == GOAWAY or (kind == DATA and payload):
                    seen.append("GOAWAY" if kind == GOAWAY else payload.decode())
                if kind == DATA and flags & END_STREAM:
                    break
            if "GOAWAY" in seen:
                break
    return sorted(seen)


@pytest.mark.behaviour(
    "api/anonymous-http2-closed",
    gate="UnauthenticatedHTTP2DOSMitigation",
    alpha="1.25.15",
    default="1.29",
    needs="binaries",
    apart=True,
    docs="https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates/",
    breaking=True,
    remedy="Turn the gate off behind a layer 7 balancer that carries anonymous health checks and other clients on one "
    "HTTP/2 connection.",
    seconds=6,
)
def test_anonymous_http2_closed(cluster, observed):
    """The API server MUST end an HTTP/2 connection after one anonymous request, and keep one with credentials open."""
    with own_apiserver(cluster, {}) as server:
        cluster.until("anyone to be allowed /livez", lambda: server.anonymous.get("/livez").ok, judged=False)
        assert on_one_connection(server.admin) == ["ok", "ok"]
        anonymous = on_one_connection(server.anonymous)
    if anonymous == ["ok", "ok"]:
        return observed.absent("the anonymous connection serves a second request")
    assert anonymous == ["GOAWAY", "ok"]
    return observed.present()
