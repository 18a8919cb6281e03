"""What monitoring systems get from a component: traces over OTLP, and histograms in Prometheus's protobuf format."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from kubematrix.parts.rpc import Codec, Method, Shape, serving
from kubematrix.testing import Object

__all__ = ["PROTOBUF_METRICS", "Collector", "Histogram", "Span", "histograms", "trace_collector"]

PROTOBUF_METRICS = "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;encoding=delimited"
"""The Accept header for /metrics."""

_SPAN: Shape = {"name": (5, str), "attributes": (9, [{"key": (1, str), "value": (2, {"text": (1, str)})}])}
_EXPORT = Method(
    "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
    {"resources": (1, [{"scopes": (2, [{"spans": (2, [_SPAN])}])}])},
    {},
)
_HISTOGRAM: Shape = {"count": (1, int), "buckets": (3, [{}]), "zeros": (7, int), "deltas": (13, [int])}
_FAMILY: Shape = {"name": (1, str), "series": (4, [{"histogram": (7, _HISTOGRAM)}])}


@dataclass(frozen=True)
class Span:
    name: str
    attributes: dict[str, str]
    """A value that is no text is empty."""


@dataclass(frozen=True)
class Collector:
    endpoint: str
    """For a TracingConfiguration."""
    spans: list[Span]


@contextmanager
def trace_collector() -> Iterator[Collector]:
    """Collects spans on a Unix socket, which a program on this host reaches from any network."""
    with tempfile.TemporaryDirectory(prefix="kubematrix-") as folder:
        socket = Path(folder, "otlp")
        collector = Collector(f"unix://{socket}", [])

        def export(request: Object) -> Object:
            for scope in (scope for resource in request["resources"] for scope in resource["scopes"]):
                for span in scope["spans"]:
                    attributes = {one["key"]: one["value"]["text"] for one in span["attributes"]}
                    collector.spans.append(Span(span["name"], attributes))
            return {}

        with serving(socket, [(_EXPORT, export)]):
            yield collector


@dataclass(frozen=True)
class Histogram:
    count: int
    """Of observations."""
    classic_buckets: int
    native_count: int
    """The observations in its native buckets, the negative ones aside."""


def histograms(content: bytes, name: str) -> list[Histogram]:
    """The series of this name in an answer to PROTOBUF_METRICS."""
    names = Codec({"name": _FAMILY["name"]})
    family = next((message for message in _delimited(content) if names.decode(message)["name"] == name), b"")
    found = (series["histogram"] for series in Codec(_FAMILY).decode(family)["series"])
    # A native bucket is sent as its difference from the one before, in protobuf's zigzag form.
    return [
        Histogram(
            one["count"],
            len(one["buckets"]),
            one["zeros"] + sum(accumulate((delta >> 1) ^ -(delta & 1) for delta in one["deltas"])),
        )
        for one in found
    ]


def _delimited(content: bytes) -> Iterator[bytes]:
    position = length = shift = 0
    while position < len(content):
        byte, position = content[position], position + 1
        length, shift = length | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            yield content[position : position + length]
            position, length, shift = position + length, 0, 0
