"""Small gRPC services for a kubelet to call: health checks, and an old container runtime."""

import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kubematrix.backends.native.sandbox import relay
from kubematrix.parts import rpc
from kubematrix.testing import Machine, Object

__all__ = ["health_service", "old_runtime"]

_CHECK = rpc.Method("/grpc.health.v1.Health/Check", {"service": (1, str)}, {"status": (1, int)})
_SERVING, _NOT_SERVING = 1, 2
_OLD_VERSION = rpc.Method("/runtime.v1alpha2.RuntimeService/Version", {}, {"version": (1, str)})


@contextmanager
def health_service(machine: Machine, address: str, is_serving: Callable[[str], bool]) -> Iterator[int]:
    """The standard health service, at this address of the machine's. `is_serving` gets the name that is asked about."""

    def check(request: Object) -> Object:
        return {"status": _SERVING if is_serving(request["service"]) else _NOT_SERVING}

    with _on_a_port(machine, address, [(_CHECK, check)]) as port:
        yield port


@contextmanager
def old_runtime(machine: Machine, path: str) -> Iterator[list[Object]]:
    """A socket that answers only `Version`, and only in CRI v1alpha2. Yields those calls."""
    calls: list[Object] = []

    def version(request: Object) -> Object:
        calls.append(request)
        return {"version": "0.1.0"}

    with rpc.serving(machine.path(path), [(_OLD_VERSION, version)]):
        yield calls


class _ToPath(socket.socket):
    """Lets the relay, which dials ports, reach a Unix socket."""

    def __init__(self, path: Path) -> None:
        super().__init__(socket.AF_UNIX)
        self._path = path

    def connect(self, _: Any) -> None:
        super().connect(str(self._path))

    def setsockopt(self, *_: Any) -> None:
        pass


@contextmanager
def _on_a_port(machine: Machine, address: str, handlers: rpc.Handlers) -> Iterator[int]:
    """gRPC can't listen in another network than its process's, so a relay leads there."""
    with tempfile.TemporaryDirectory() as folder, machine.socket() as listener:
        path = Path(folder, "grpc")
        listener.bind((address, 0))
        listener.listen()
        with rpc.serving(path, handlers), relay.serving(listener, 0, lambda: _ToPath(path)):
            yield listener.getsockname()[1]
