import errno
import os
import socket
import subprocess
import sys

import pytest

from kubematrix.testing.enclosure import enclosure


@pytest.fixture
def enclosed():
    with enclosure() as made:
        if made is None:
            pytest.skip("this user may make no network namespace")
        yield made


def test_a_program_in_it_has_no_route_anywhere(enclosed):
    script = "import socket; print(*(name for _, name in socket.if_nameindex())); print(open('/proc/net/route').read())"
    done = subprocess.run([sys.executable, "-c", script], preexec_fn=enclosed.enter_network, capture_output=True)
    links, _heading, *routes = done.stdout.decode().strip().splitlines()
    assert "lo" in links.split() and not routes


def test_only_the_ports_that_are_let_through_lead_to_the_other_side(enclosed):
    with socket.create_server(("127.0.0.1", 0)) as allowed, socket.create_server(("127.0.0.1", 0)) as other:
        enclosed.let_out(allowed.getsockname()[1])
        with enclosed.socket() as client:
            assert client.connect_ex(other.getsockname()) == errno.ECONNREFUSED
        with enclosed.socket() as client:
            client.connect(allowed.getsockname())
            client.sendall(b"out")
            with allowed.accept()[0] as served:
                assert served.recv(3) == b"out"

    with enclosed.socket() as inside:
        inside.bind(("127.0.0.1", 0))
        inside.listen()
        with socket.create_connection(("127.0.0.1", enclosed.let_in(inside.getsockname()[1]))) as client:
            client.sendall(b"in")
            with inside.accept()[0] as served:
                assert served.recv(2) == b"in"


def test_its_holder_ends_with_it():
    with enclosure() as made:
        pid = made.pid if made else pytest.skip("this user may make no network namespace")
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
