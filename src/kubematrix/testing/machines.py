"""Direct access to a cluster's machines, for the parts that a test runs beside the real components."""

import os
import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO


@dataclass(frozen=True)
class Machine:
    """The control plane or a node: a set of namespaces on this host."""

    name: str
    pid: int

    def path(self, inside: str) -> Path:
        """Where this process finds a file or a Unix socket of the machine's."""
        root = Path(f"/proc/{self.pid}/root")
        resolved, parts = PurePosixPath("/"), list(PurePosixPath("/", inside).parts[1:])
        # An absolute link, such as /var/run, would otherwise lead out to the host's own files.
        for _ in range(256):
            if not parts:
                return root / resolved.relative_to("/")
            step = PurePosixPath(os.path.normpath(resolved / parts.pop(0)))
            if (link := root / step.relative_to("/")).is_symlink():
                resolved, parts = PurePosixPath("/"), [*(resolved / link.readlink()).parts[1:], *parts]
            else:
                resolved = step
        raise OSError(f"{inside} leads through too many links on {self.name}")

    def socket(self, kind: socket.SocketKind = socket.SOCK_STREAM) -> socket.socket:
        """A socket in the machine's network. Bound to 127.0.0.1, only that machine's processes reach it."""

        def make() -> socket.socket:
            self.enter_network()
            return socket.socket(socket.AF_INET, kind)

        with ThreadPoolExecutor(1) as thread:  # a thread keeps the namespace that it enters
            return thread.submit(make).result()

    @contextmanager
    def running(
        self, command: Sequence[str | Path], log: IO[bytes], env: Mapping[str, str] | None = None
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """Runs a program of the host's in the machine's network. It ends with the `with`, or with this process."""
        from kubematrix.backends.native.sandbox import linux

        def prepare() -> None:
            self.enter_network()
            linux.die_with_parent()

        with subprocess.Popen(
            command, env=dict(env or {}), stdin=subprocess.DEVNULL, stdout=log, stderr=log, preexec_fn=prepare
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def enter_network(self) -> None:
        """Moves this thread into the machine's network, for good."""
        from kubematrix.backends.native.sandbox import linux

        if not Path(f"/proc/{self.pid}/ns/net").samefile("/proc/thread-self/ns/net"):
            linux.enter(self.pid, "net")
