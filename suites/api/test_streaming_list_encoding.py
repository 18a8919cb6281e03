import re
from contextlib import ExitStack

import pytest

from .metrics import require_one_server

MEGABYTES = 20
READERS, LEAST_HELD = 6, 4
"""The buffers of a connection that is used again may take a whole reply."""
ENCODINGS = ["application/json", "application/vnd.kubernetes.protobuf"]


@pytest.mark.behaviour(
    "api/streaming-list-encoding",
    gate="StreamingCollectionEncodingToJSON",
    also_gates="StreamingCollectionEncodingToProtobuf",
    default="1.33",
    stable="1.34",
    needs=["cluster-changes"],
    docs="https://kep.k8s.io/5116",
    alone=True,  # it weighs the whole server's heap
    seconds=5,
)
def test_streaming_list_encoding(cluster, namespace, observed):
    """The API server MUST encode a list item by item, in JSON and protobuf, and hold no copy of it for a slow reader.

    Vendors name only the protobuf gate. It has nothing to do with WatchList.
    """
    require_one_server(cluster)
    if (profiles := cluster.api.quiet.get("/debug/pprof/")).status in (403, 404):
        pytest.skip(f"needs the API server's heap profile: {profiles}. Start it with --profiling=true.")
    path, cached = namespace.path("ConfigMap"), {"resourceVersion": "0", "labelSelector": "size=large"}

    def heap_megabytes():
        for _ in range(2):  # pooled buffers outlive one collection
            profile = cluster.api.quiet.get("/debug/pprof/heap", params={"gc": 1, "debug": 1})
        return int(re.search(r"^# HeapAlloc = (\d+)$", profile.text, re.MULTILINE)[1]) / 1e6

    def lists_being_written():
        stacks = cluster.api.quiet.get("/debug/pprof/goroutine", params={"debug": 2}).text.split("\n\n")
        return sum("ListResource" in stack and "WriteObjectNegotiated" in stack for stack in stacks)

    def growth(encoding):
        before = heap_megabytes()
        with ExitStack() as readers:
            for _ in range(READERS):
                response = readers.enter_context(cluster.api.stream(path, params=cached, headers={"Accept": encoding}))
                assert (response.status, response.headers["Content-Type"]) == (200, encoding)
            grown = heap_megabytes() - before
            if (held := lists_being_written()) < LEAST_HELD:
                pytest.skip(f"needs readers that hold the server up: a proxy took all but {held} of the replies.")
            assert len(response.read()) > MEGABYTES * 1e6
        observed.note(f"{READERS} unread lists of {MEGABYTES} MB in {encoding} grew the heap by {grown:.0f} MB")
        return grown

    for number in range(MEGABYTES):
        metadata = {"name": f"large-{number}", "labels": {"size": "large"}}
        last = cluster.api.quiet.request("POST", path, {"metadata": metadata, "data": {"x": "x" * 10**6}}).require()
    # A read at this version waits until the cache has all of them.
    fresh = {"resourceVersion": last["metadata"]["resourceVersion"], "labelSelector": "size=none"}
    cluster.api.get(path, params=fresh).require()

    largest = max(map(growth, ENCODINGS))
    if largest > MEGABYTES * LEAST_HELD / 2:
        return observed.absent("the server held the encoded list for each reader")
    assert largest < MEGABYTES
    return observed.present()
