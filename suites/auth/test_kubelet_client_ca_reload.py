import ssl
from contextlib import suppress

import pytest

from kubematrix.parts.own_node import NEEDS, own_node
from kubematrix.testing import dig, scaled

from .certificates import Authority
from .kubelets import ask_kubelet, trusting_client

REPORTS = 75
"""They come at least a second apart."""


def server_hello(connection):
    """All that a server sends before it waits for the client's certificate. In TLS 1.2 that is in the clear."""
    tls, incoming, outgoing = trusting_client(), ssl.MemoryBIO(), ssl.MemoryBIO()
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    session, received = tls.wrap_bio(incoming, outgoing), b""

    def next_words():
        with suppress(ssl.SSLWantReadError):
            session.do_handshake()
        return outgoing.read()

    connection.settimeout(scaled(40))
    connection.sendall(next_words())
    while not next_words():
        piece = connection.recv(65536)
        assert piece, "the kubelet hung up"
        incoming.write(piece)
        received += piece
    return received


@pytest.mark.behaviour(
    "auth/kubelet-client-ca-reload",
    gate="ReloadKubeletClientCAFile",
    default="1.36",
    needs=NEEDS,
    follows="node",
    docs="https://kubernetes.io/docs/reference/access-authn-authz/kubelet-authn-authz/",
    seconds=90,
)
def test_kubelet_client_ca_reload(cluster, namespace, observed, tmp_path):
    """A running kubelet's TLS handshake MUST name a CA that is added to its clientCAFile, within 75 seconds.

    A client such as Go's sends no certificate whose CA the handshake doesn't name.
    """
    first, second = Authority(), Authority()
    with own_node(cluster, namespace) as node:
        started = node.start({"authentication": {"x509": {"clientCAFile": node.write("clients.crt", first.pem)}}})
        port = dig(started, "status.daemonEndpoints.kubeletEndpoint.Port")

        def over_connection(talk):
            with node.machine.socket() as connection:
                connection.connect(("127.0.0.1", port))
                return talk(connection)

        def is_named(authority):
            return authority.name.encode() in over_connection(server_hello)

        def is_trusted(authority):
            (file := tmp_path / "client.pem").write_text(authority.issue("CN=kubematrix-anyone"))
            status, text = over_connection(lambda connection: ask_kubelet(connection, "/pods", certificate_file=file))
            assert status in (401, 403), text
            return status == 403

        assert is_named(first) and is_trusted(first) and not is_named(second) and not is_trusted(second)
        node.write("clients.crt", first.pem + second.pem)
        # The handshake's list is renewed once a minute, so the kubelet's own reports serve as the clock.
        for _ in range(REPORTS // 5):
            node.wait_reports(5)
            if is_named(second):
                break
        else:
            assert is_named(first)
            return observed.absent("over a minute later, its handshake still names only the first CA")
        assert is_named(first) and is_trusted(second)
    return observed.present()
