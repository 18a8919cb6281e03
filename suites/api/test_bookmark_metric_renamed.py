import pytest

from .metrics import Metrics

OLD, NEW = "etcd_bookmark_counts", "etcd_bookmark_total"


@pytest.mark.behaviour(
    "api/bookmark-metric-renamed",
    default="1.36",
    docs="https://kubernetes.io/docs/reference/instrumentation/metrics/",
    breaking=True,
    remedy=f"Query {NEW} in dashboards and alerts.",
    seconds=6,
)
def test_bookmark_metric_renamed(cluster, observed):
    """The API server's metrics MUST count etcd's progress notices as etcd_bookmark_total, not etcd_bookmark_counts."""

    def counted():
        metrics = Metrics(cluster)
        assert metrics.has("apiserver_request_total"), "there are no metrics at all"
        return [name for name in (OLD, NEW) if metrics.total(name)]

    # A series appears with the first notice. Before 1.21 the server asks for none.
    asks = cluster.version.at_least("1.21")
    names = cluster.until("etcd's first progress notice", counted, lambda found: found or not asks, judged=False)
    if names != [NEW]:
        return observed.absent(f"{OLD} is there" if names else "neither has arrived yet")
    return observed.present()
