"""Carries connections from the host's loopback to the API server inside the cluster's network."""

import socket
import threading
from contextlib import suppress


def serve(listener: socket.socket, port: int) -> None:
    threading.stack_size(256 * 1024)
    threading.Thread(target=_accept, args=(listener, port), daemon=True).start()


def _accept(listener: socket.socket, port: int) -> None:
    while True:
        with suppress(OSError):
            threading.Thread(target=_carry, args=(listener.accept()[0], port), daemon=True).start()


def _carry(outer: socket.socket, port: int) -> None:
    with outer, socket.socket() as inner, suppress(OSError):
        inner.connect(("127.0.0.1", port))
        for end in (outer, inner):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        requests = threading.Thread(target=_copy, args=(outer, inner, socket.SHUT_WR), daemon=True)
        requests.start()
        _copy(inner, outer, socket.SHUT_RDWR)
        requests.join()


def _copy(source: socket.socket, target: socket.socket, ending: int) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(ending)
