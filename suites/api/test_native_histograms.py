import pytest

from kubematrix.parts.telemetry import PROTOBUF_METRICS, histograms

from .metrics import Metrics

NAME = "apiserver_request_duration_seconds"


@pytest.mark.behaviour(
    "api/native-histograms",
    gate="NativeHistograms",
    alpha="1.36",
    default="1.37",
    docs="https://kep.k8s.io/5808",
    unverified="It has been seen present only with its gate turned on, as 1.37 has not run.",
    seconds=2,
)
def test_native_histograms(cluster, observed):
    """Request durations MUST have native buckets beside the classic ones in protobuf, and the classic ones in text."""
    assert Metrics(cluster).has(f"{NAME}_bucket", 'le="1"')
    reply = cluster.api.quiet.get("/metrics", headers={"Accept": PROTOBUF_METRICS})
    assert reply.ok and "protobuf" in reply.headers["Content-Type"], reply
    series = [one for one in histograms(reply.content, NAME) if one.count]
    assert series and all(one.classic_buckets for one in series)
    if not any(one.native_count for one in series):
        return observed.absent("there are only classic buckets")
    assert [one.native_count for one in series] == [one.count for one in series]
    return observed.present()
