"""Carries connections from the loopback of one network to that of another, as from the host to an API server."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

NewSocket = Callable[[], socket.socket]


def serve(listener: socket.socket, port: int) -> None:
    threading.stack_size(256 * 1024)
    threading.Thread(target=_accept, args=(listener, port, socket.socket), daemon=True).start()


@contextmanager
def serving(listener: socket.socket, port: int, new_socket: NewSocket = socket.socket) -> Iterator[None]:
    """As `serve`, until the `with` ends. `new_socket` makes the sockets of the network that `port` is in."""
    with listener:
        threading.Thread(target=_accept, args=(listener, port, new_socket), daemon=True).start()
        try:
            yield
        finally:
            listener.shutdown(socket.SHUT_RDWR)


def _accept(listener: socket.socket, port: int, new_socket: NewSocket) -> None:
    while listener.fileno() >= 0:
        with suppress(OSError):
            threading.Thread(target=_carry, args=(listener.accept()[0], port, new_socket), daemon=True).start()


def _carry(outer: socket.socket, port: int, new_socket: NewSocket) -> None:
    with outer, suppress(OSError), new_socket() as inner:
        inner.connect(("127.0.0.1", port))
        join(outer, outer, inner)


def join(incoming: socket.socket, outgoing: socket.socket, server: socket.socket) -> None:
    """Carries a caller's bytes to the server, and the server's back, until the server has ended."""
    for end in (outgoing, server):
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    requests = threading.Thread(target=_copy, args=(incoming, server, socket.SHUT_WR), daemon=True)
    requests.start()
    _copy(server, outgoing, socket.SHUT_RDWR)
    requests.join()


def _copy(source: socket.socket, target: socket.socket, ending: int) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(ending)
