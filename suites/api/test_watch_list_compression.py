import json

import pytest

from kubematrix.testing import dig

from ..tables import NEVER_SEEN
from .watches import STREAMING

TEXT = "x" * 200_000  # lists are compressed only above 128 kB


@pytest.mark.behaviour(
    "api/watch-list-compression",
    gate="WatchListCompression",
    also_gates=["WatchList", "APIResponseCompression"],
    default="1.37",
    docs="https://kep.k8s.io/3157",
    unverified=NEVER_SEEN,
    seconds=1,
)
def test_watch_list_compression(namespace, observed):
    """A watch with sendInitialEvents MUST be compressed for a client that accepts gzip, and a plain watch MUST NOT."""
    metadata = {"name": "large", "labels": {"watched": "yes"}}
    namespace.create({"kind": "ConfigMap", "metadata": metadata, "data": {"text": TEXT}})

    def watch(params, accepted="gzip"):
        params, headers = params | {"watch": "true"}, {"Accept-Encoding": accepted}
        return namespace.api.stream(namespace.path("ConfigMap"), params=params, headers=headers, obey_retry_after=True)

    def events(response):
        rest = b""
        while piece := response.read1(1 << 20, decode_content=True):
            *lines, rest = (rest + piece).split(b"\n")
            yield from map(json.loads, lines)

    with watch({"labelSelector": "watched"}) as plain:
        assert (plain.status, plain.headers.get("Content-Encoding")) == (200, None)
    with watch(STREAMING) as response:
        if response.status == 422:
            assert "orbidden" in json.loads(response.data)["message"]
            return observed.absent("sendInitialEvents is refused")
        assert response.status == 200
        if not (encoding := response.headers.get("Content-Encoding")):
            return observed.absent("the events are not compressed")
        sent = events(response)
        assert (encoding, dig(next(sent), "object.data.text")) == ("gzip", TEXT)
        assert any("k8s.io/initial-events-end" in dig(event, "object.metadata.annotations", {}) for event in sent)
    with watch(STREAMING, "identity") as unasked:
        assert (unasked.status, unasked.headers.get("Content-Encoding")) == (200, None)
    return observed.present()
