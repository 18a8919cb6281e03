import pytest

from ..tables import row
from .metrics import Metrics


def renamed(id, default, old, new, since="1.0", **marker):
    """Each is a name, with the start of a label in braces if that is what changed. `new` may list successors.

    `since` is the first minor that has `old`.
    """
    must = f"The API server's metrics MUST have {' or '.join(new.split())}, and no longer {old}."
    remedy = f"Query {new.split()[0]} in dashboards and alerts."
    return row(id, must, default, old, new.split(), since, remedy=remedy, **marker)


ROWS = [
    renamed(
        "api/object-counts-metric-removed",
        "1.23",
        "etcd_object_counts",
        "apiserver_storage_objects apiserver_resource_objects",
    ),
    renamed(
        "api/etcd-size-metric-renamed",
        "1.26",
        "etcd_db_total_size_in_bytes",
        "apiserver_storage_size_bytes apiserver_storage_db_total_size_in_bytes",
        since="1.19",
    ),
    renamed(
        "api/storage-size-metric-label",
        "1.30",
        "apiserver_storage_size_bytes{cluster}",
        "apiserver_storage_size_bytes{storage_cluster_id}",
        since="1.28",
    ),
    renamed(
        "api/metric-group-labels",
        "1.34",
        "etcd_request_duration_seconds_count{type}",
        "etcd_request_duration_seconds_count{group}",
    ),
    renamed(
        "api/storage-objects-metric-hidden",
        "1.37",
        "apiserver_storage_objects",
        "apiserver_resource_objects",
        since="1.21",
    ),
]


@pytest.mark.parametrize(("old", "new", "since"), ROWS)
def test_metric_renamed(cluster, observed, old, new, since):
    """These series are there from the server's start."""
    metrics = Metrics(cluster)
    assert metrics.has("apiserver_request_total"), "there are no metrics at all"

    def has(series):
        name, _, label = series.rstrip("}").partition("{")
        return metrics.has(name, label and f"{label}=")

    if has(old):
        return observed.absent(f"{old} is there")
    if not any(map(has, new)):
        assert not cluster.version.at_least(since), f"it has neither {old} nor a successor"
        return observed.absent("neither has arrived yet")
    return observed.present()
