from contextlib import ExitStack

import pytest

from .metrics import Metrics, require_one_server
from .widgets import Widgets

OLD = ["apiserver_registered_watchers", "apiserver_longrunning_gauge"]
NEW = "apiserver_longrunning_requests"
WATCHES = 5


@pytest.mark.behaviour(
    "api/registered-watchers-metric-removed",
    default="1.24",
    needs=["cluster-changes"],
    docs="https://kubernetes.io/docs/concepts/cluster-administration/system-metrics/#metric-lifecycle",
    breaking=True,
    remedy="Query apiserver_longrunning_requests in dashboards and alerts.",
    seconds=3,
)
def test_registered_watchers_metric_removed(cluster, namespace, observed):
    """Open watches MUST be counted in apiserver_longrunning_requests, and no longer under the two older names.

    Those are apiserver_registered_watchers and apiserver_longrunning_gauge. 1.23 exports all three.
    """
    require_one_server(cluster)
    widgets = Widgets(cluster, namespace)

    def counts():
        metrics = Metrics(cluster)
        return {name: metrics.total(name, widgets.group) for name in (*OLD, NEW) if metrics.has(name)}

    assert all(count < WATCHES for count in counts().values())
    with ExitStack() as watches:
        for _ in range(WATCHES):
            watch = cluster.api.stream(widgets.path, params={"watch": "true", "resourceVersion": "0"})
            assert watches.enter_context(watch).status == 200
        seen = cluster.until(
            "the watches to be counted", counts, lambda now: now and min(now.values()) >= WATCHES, seconds=20
        )
    if set(OLD) <= set(seen):
        return observed.absent("both older names count the watches")
    assert list(seen) == [NEW]
    return observed.present()
