"""A WebSocket to the API server that offers one protocol of the test's choice."""

from contextlib import closing, contextmanager

import pytest
import websocket

from kubematrix.testing import scaled


@contextmanager
def offering(api, path, protocol):
    """Yields the connection, or None if the handshake is refused for its protocol."""
    endpoint = api.endpoint
    if endpoint.proxy:
        pytest.skip("needs a direct connection to the API server, to judge its handshake: this one has a proxy.")
    name = {"server_hostname": endpoint.tls_server_name} if endpoint.tls_server_name else {}
    try:
        connection = websocket.create_connection(
            "ws" + endpoint.server.rstrip("/").removeprefix("http") + path,
            timeout=scaled(40),
            header=endpoint.headers(),
            subprotocols=[protocol],
            sslopt={"context": endpoint.tls, **name},
            http_no_proxy=["*"],
        )
    except websocket.WebSocketBadStatusException as error:
        api.note("request", f"GET {path} as {protocol} -> {error.status_code}", repr(error.resp_body))
        # A refusal of the user, unlike one of the protocol, comes as a Status.
        assert error.status_code in (400, 403) and b"cannot " not in (error.resp_body or b""), error
        yield None
        return
    api.note("request", f"GET {path} as {protocol} -> 101")
    with closing(connection):
        yield connection
