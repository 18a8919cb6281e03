"""What exec and port-forward do where their connection is not a plain success."""

import socket

import pytest

from kubematrix.client import streams
from tests.support.api_server import Answer, ApiServer


@pytest.fixture
def server(tmp_path):
    with ApiServer(tmp_path) as server:
        yield server


def test_the_proxy_variables_are_not_read(server, monkeypatch):
    server.answers = [Answer(101, pieces=[b"\1hello", b'\3{"status": "Success"}'])]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        assert streams.execute(server.api(), "/pod", ["echo"], None, 60).stdout == "hello"


def test_a_refused_port_forward_says_so_in_place_of_the_closed_connection(server):
    server.answers = [Answer(403, {"message": "not for you"})]
    with (
        pytest.raises(AssertionError, match=r"portforward.* was refused: 403 .*not for you"),
        streams.forward(server.api(), "/pod", 80) as port,
        socket.create_connection(("127.0.0.1", port), 60) as connection,
    ):
        int(connection.recv(1))
