from itertools import islice

import pytest

from .metrics import Metrics, require_one_server
from .widgets import Widgets

NAMES = ["one", "two", "three"]


@pytest.mark.behaviour(
    "api/request-watch-metrics",
    needs=["cluster-changes"],
    docs="https://kubernetes.io/docs/reference/instrumentation/metrics/",
    seconds=4,
)
def test_request_watch_metrics(cluster, namespace, observed):
    """The API server's metrics MUST count each request, its duration, and the events and bytes that watches send."""
    require_one_server(cluster)
    widgets = Widgets(cluster, namespace)

    def counts():
        metrics, group = Metrics(cluster), widgets.group
        return {
            "created": metrics.total("apiserver_request_total", group, 'code="201"'),
            "patched": metrics.total("apiserver_request_total", group, 'verb="PATCH"'),
            "patches timed": metrics.total("apiserver_request_duration_seconds_count", group, 'verb="PATCH"'),
            "deleted": metrics.total("apiserver_request_total", group, 'verb="DELETE"'),
            "events": metrics.total("apiserver_watch_events_total", group),
            "bytes": metrics.total("apiserver_watch_events_sizes_sum", group),
        }

    before = counts()
    assert (before["created"], before["patched"], before["patches timed"]) == (0, 0, 0)
    versions = [widgets.create(name)["metadata"]["resourceVersion"] for name in NAMES]
    widgets.paint("one", "red")
    events = list(islice(cluster.api.watch(widgets.path, params={"resourceVersion": versions[0]}), 3))
    assert [event["type"] for event in events] == ["ADDED", "ADDED", "MODIFIED"]

    def counted(now):
        # The garbage collector watches every resource, so there may be more events than ours.
        watched = now["events"] >= before["events"] + len(events) and now["bytes"] > before["bytes"]
        return watched and (now["created"], now["patched"], now["patches timed"]) == (len(NAMES), 1, 1)

    assert cluster.until("the requests and events to be counted", counts, counted, seconds=20)["deleted"] == 0
    return observed.present()
