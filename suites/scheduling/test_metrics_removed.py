import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.parts.measured_components import measured_scheduler

from ..tables import row
from .placing import place


def removed(id, default, old, new, suffix="", labels=None, **marker):
    return row(
        id,
        f"The scheduler MUST report {new}, and no longer {old}.",
        default,
        old + suffix,
        new + suffix,
        labels or {},
        remedy=f"In dashboards and alerts, replace {old} with {new}.",
        needs=["controllers", "cluster-changes", "binaries"],
        docs="https://kubernetes.io/docs/reference/instrumentation/metrics/",
        seconds=4,
        **marker,
    )


ROWS = [
    removed(
        "scheduling/duration-metric-removed",
        "1.30",
        "scheduler_pod_scheduling_duration_seconds",
        "scheduler_pod_scheduling_sli_duration_seconds",
        "_count",
        backported=("1.29.0",),  # hidden by mistake
        withdrawn=("1.29.2",),
    ),
    removed(
        "scheduling/cache-size-metric-removed",
        "1.34",
        "scheduler_scheduler_cache_size",
        "scheduler_cache_size",
        labels={"type": "nodes"},
    ),
]


@pytest.mark.parametrize(("old", "new", "labels"), ROWS)
def test_metric_removed(cluster, namespace, observed, old, new, labels):
    """A scheduler of the test's own binds two pods first."""
    with measured_scheduler(cluster, namespace.name) as scheduler, fake_nodes(cluster, namespace) as nodes:
        place(namespace, nodes, "pod", 2, schedulerName=namespace.name)
        cluster.until("either metric", lambda: scheduler.total(old, **labels) or scheduler.total(new, **labels))
        if scheduler.total(old, **labels):
            return observed.absent("the old name is reported")
        assert scheduler.total(old) is None
    return observed.present()
