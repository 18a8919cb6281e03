"""A network with no way out, for the programs that a bundled behaviour runs on this host."""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

from kubematrix.backends.native.sandbox import relay
from kubematrix.testing.machines import Machine

NO_WAY_OUT = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), "http://127.0.0.1:1")
"""For a host without namespaces: Kubernetes' programs send all but loopback to this proxy, which isn't there."""


@dataclass(frozen=True)
class Enclosure(Machine):
    """It has only a loopback. An ordinary user can't enter it from a thread, so its holder makes sockets."""

    channel: socket.socket
    closers: ExitStack
    lock: threading.Lock = field(default_factory=threading.Lock)

    def socket(self, kind: socket.SocketKind = socket.SOCK_STREAM) -> socket.socket:
        with self.lock:
            self.channel.sendall(bytes([kind]))
            made = socket.socket(fileno=socket.recv_fds(self.channel, 1, 1)[1][0])
        made.set_inheritable(False)
        return made

    def let_out(self, port: int) -> None:
        """This port of its loopback leads to the same port of the host's."""
        listener = self.socket()
        listener.bind(("127.0.0.1", port))
        listener.listen()
        self.closers.enter_context(relay.serving(listener, port))

    def let_in(self, port: int) -> int:
        """Returns a port of the host's loopback that leads to this port of its own."""
        listener = socket.create_server(("127.0.0.1", 0))
        self.closers.enter_context(relay.serving(listener, port, self.socket))
        return int(listener.getsockname()[1])

    def enter_network(self) -> None:
        from kubematrix.backends.native.sandbox import linux

        linux.enter(self.pid, *(("user", "net") if os.geteuid() else ("net",)))


@contextmanager
def enclosure() -> Iterator[Enclosure | None]:
    """None where this user may make no network namespace."""
    if sys.platform != "linux":
        yield None
        return
    from kubematrix.backends.native.sandbox import enclosure_holder

    ours, theirs = socket.socketpair()
    with theirs:
        command = [sys.executable, "-I", "-S", enclosure_holder.__file__]
        holder = subprocess.Popen(command, stdin=theirs.fileno(), stderr=subprocess.DEVNULL, start_new_session=True)
    with holder, ours, ExitStack() as closers:
        try:
            yield Enclosure("the test's own network", holder.pid, ours, closers) if ours.recv(1) else None
        finally:
            with suppress(OSError):
                ours.shutdown(socket.SHUT_RDWR)  # the holder ends with its channel
