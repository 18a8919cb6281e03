"""gRPC over a node's Unix sockets, in plain dicts.

A message is described by its shape: only the fields that we use, each as `name: (number, kind)`. A kind is `str`,
`int`, `bool`, `bytes`, another shape, `[kind]` for a repeated field, or `MapOf(kind)`.
"""

import base64
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kubematrix.testing import ClusterError, Object

__all__ = ["RpcError"]

Shape = Mapping[str, tuple[int, Any]]


@dataclass(frozen=True)
class MapOf:
    """A map with string keys."""

    kind: Any


@dataclass(frozen=True)
class Method:
    path: str
    """As in "/csi.v1.Node/NodeGetInfo"."""
    request: Shape
    reply: Shape
    streams: bool = False
    """Its handler yields any number of replies."""


Handlers = list[tuple[Method, Callable[[Object], Any]]]


class RpcError(AssertionError):
    """The other side answered with an error. `code` is gRPC's name for it, such as "UNIMPLEMENTED"."""

    def __init__(self, code: str, details: str) -> None:
        super().__init__(f"{code}: {details}")
        self.code, self.details = code, details


class Codec:
    """Between dicts of one shape and protobuf's wire format."""

    def __init__(self, shape: Shape) -> None:
        from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

        file = descriptor_pb2.FileDescriptorProto(name="shape", syntax="proto3")
        _describe(file.message_type.add(name="Root"), shape)
        pool = descriptor_pool.DescriptorPool()
        pool.Add(file)
        self._shape, self._message = shape, message_factory.GetMessageClass(pool.FindMessageTypeByName("Root"))

    def encode(self, value: Object) -> bytes:
        from google.protobuf.json_format import ParseDict

        return ParseDict(_as_json(value), self._message()).SerializeToString()

    def decode(self, content: bytes) -> Object:
        """Every field of the shape is in the result, with its zero value if it wasn't sent."""
        decoded: Object = _plain(self._message.FromString(content), self._shape)
        return decoded


def call(socket: Path, method: Method, request: Object, seconds: float = 60) -> Object:
    grpc = _grpc()
    # By default the socket's path is sent as the authority, which Go's servers may refuse.
    options = [("grpc.default_authority", "localhost"), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(f"unix:{socket}", options) as channel:
        send = channel.unary_unary(method.path, Codec(method.request).encode, Codec(method.reply).decode)
        try:
            reply: Object = send(request, timeout=seconds, wait_for_ready=True)
        except grpc.RpcError as error:
            if error.code().name in ("UNAVAILABLE", "DEADLINE_EXCEEDED"):
                raise ClusterError(f"no answer to {method.path} on {socket}: {error.details()}") from None
            raise RpcError(error.code().name, error.details()) from None
    return reply


@contextmanager
def serving(socket: Path, handlers: Handlers) -> Iterator[None]:
    """Answers on a Unix socket, which is removed afterwards. A handler's exception reaches the caller as UNKNOWN."""
    grpc = _grpc()
    with ThreadPoolExecutor(8) as threads:
        server = grpc.server(threads)
        for method, handler in handlers:
            _, service, name = method.path.split("/")
            make = grpc.unary_stream_rpc_method_handler if method.streams else grpc.unary_unary_rpc_method_handler
            wrapped = make(
                lambda request, _, handler=handler: handler(request),
                Codec(method.request).decode,
                Codec(method.reply).encode,
            )
            server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, {name: wrapped})])
        try:
            socket.parent.mkdir(parents=True, exist_ok=True)
            server.add_insecure_port(f"unix:{socket}")
        except (OSError, RuntimeError) as error:
            raise ClusterError(f"can't listen on {socket}: {error}") from None
        server.start()
        try:
            yield
        finally:
            server.stop(None).wait()
            socket.unlink(missing_ok=True)


def _grpc() -> Any:
    # Our forks only go on to exec, and gRPC's fork handlers can hang or abort them.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    import grpc

    return grpc


def _describe(message: Any, shape: Shape) -> None:
    for name, (number, kind) in shape.items():
        field = message.field.add(name=name, number=number)
        field.label = field.LABEL_REPEATED if isinstance(kind, list | MapOf) else field.LABEL_OPTIONAL
        item = kind[0] if isinstance(kind, list) else kind
        if isinstance(item, type):
            types = {str: field.TYPE_STRING, int: field.TYPE_INT64, bool: field.TYPE_BOOL, bytes: field.TYPE_BYTES}
            field.type = types[item]
            continue
        nested = message.nested_type.add(name=name.title().replace("_", "") + "Entry")
        field.type, field.type_name = field.TYPE_MESSAGE, nested.name
        if isinstance(item, MapOf):
            nested.options.map_entry = True
            item = {"key": (1, str), "value": (2, item.kind)}
        _describe(nested, item)


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value


def _plain(value: Any, kind: Any) -> Any:
    if isinstance(kind, list):
        return [_plain(item, kind[0]) for item in value]
    if isinstance(kind, MapOf):
        return {key: _plain(item, kind.kind) for key, item in value.items()}
    if isinstance(kind, type):
        return value
    return {name: _plain(getattr(value, name), inner) for name, (_, inner) in kind.items()}
