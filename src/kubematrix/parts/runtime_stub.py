"""A container runtime that answers only what kubeadm's preflight asks, and runs nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kubematrix.parts import rpc
from kubematrix.testing import Cluster, Object

__all__ = ["runtime_stub"]

_SERVICE = "/runtime.v1.RuntimeService"
_CONDITION = {"type": (1, str), "status": (2, bool)}
_VERSION = rpc.Method(f"{_SERVICE}/Version", {}, {"runtime_name": (2, str)})
_STATUS = rpc.Method(f"{_SERVICE}/Status", {}, {"status": (1, {"conditions": (1, [_CONDITION])})})
_CONFIG = rpc.Method(f"{_SERVICE}/RuntimeConfig", {}, {"linux": (1, {"cgroup_driver": (1, int)})})
_IMAGES = rpc.Method("/runtime.v1.ImageService/ImageFsInfo", {}, {})


@contextmanager
def runtime_stub(cluster: Cluster, socket: Path, *, runtime_config: bool) -> Iterator[list[str]]:
    """Yields the names of the calls that it has answered. Like containerd 1, it may lack the call RuntimeConfig."""
    cluster.stand_in("a container runtime")
    replies: list[tuple[rpc.Method, Object]] = [
        (_VERSION, {"runtime_name": "stub"}),
        (_STATUS, {"status": {"conditions": [{"type": "RuntimeReady", "status": True}]}}),
        (_IMAGES, {}),
        *([(_CONFIG, {"linux": {"cgroup_driver": 1}})] if runtime_config else []),
    ]
    calls: list[str] = []

    def answering(method: rpc.Method, reply: Object) -> rpc.Handlers:
        def handle(_: Object) -> Object:
            calls.append(method.path.rpartition("/")[2])
            return reply

        return [(method, handle)]

    with rpc.serving(socket, [handler for pair in replies for handler in answering(*pair)]):
        yield calls
