"""A client for the kubelet's pods API, from which agents on a node learn of its pods without the API server."""

from collections.abc import Iterator
from contextlib import contextmanager

from kubematrix.parts import rpc
from kubematrix.parts.kubelet_plugins import KUBELET_FOLDER, node_machine
from kubematrix.testing import Cluster, Object, scaled

__all__ = ["PodsApi"]

# The API declares a pod as bytes, which on the wire are the same as a nested message.
_POD = {
    "metadata": (1, {"name": (1, str), "namespace": (3, str), "uid": (5, str)}),
    "status": (3, {"phase": (1, str)}),
}
_EVENT = {"type": (1, int), "pod": (2, _POD)}
_TYPES = {1: "ADDED", 2: "MODIFIED", 3: "DELETED", 4: "INITIAL_SYNC_COMPLETE"}
_VERSIONS = ("v1", "v1beta1", "v1alpha1")


class PodsApi:
    """The newest version that a node serves. Of a pod it reads the name, the namespace, the uid and the phase."""

    def __init__(self, cluster: Cluster, node: str | None = None) -> None:
        self.socket = node_machine(cluster, node).path(f"{KUBELET_FOLDER}/pods-api/pods-api.sock")

    def list(self, namespace: str | None = None) -> list[Object]:
        return [pod for pod in self._list()[1]["pods"] if namespace in (None, pod["metadata"]["namespace"])]

    @contextmanager
    def watch(self, seconds: float = 90) -> Iterator[Iterator[Object]]:
        """Events with a `type` and a `pod`, for the whole node. They end after `seconds`."""
        grpc, path = rpc._grpc(), f"/{self._list()[0]}.Pods/WatchPods"
        options = [("grpc.default_authority", "localhost"), ("grpc.enable_http_proxy", 0)]
        with grpc.insecure_channel(f"unix:{self.socket}", options) as channel:
            send = channel.unary_stream(path, rpc.Codec({}).encode, rpc.Codec(_EVENT).decode)
            stream = send({}, timeout=scaled(seconds))

            def events() -> Iterator[Object]:
                try:
                    yield from (event | {"type": _TYPES.get(event["type"])} for event in stream)
                except grpc.RpcError as error:
                    if error.code().name != "DEADLINE_EXCEEDED":
                        raise rpc.RpcError(error.code().name, error.details()) from None

            yield events()

    def _list(self) -> tuple[str, Object]:
        for version in _VERSIONS:
            method = rpc.Method(f"/{version}.Pods/ListPods", {}, {"pods": (1, [_POD])})
            try:
                return version, rpc.call(self.socket, method, {})
            except rpc.RpcError as error:
                if error.code != "UNIMPLEMENTED":
                    raise
        raise rpc.RpcError("UNIMPLEMENTED", f"the kubelet serves none of {', '.join(_VERSIONS)}")
