import pytest

from ..tables import NEVER_SEEN
from .metrics import CACHE_LISTS, LISTS, STRAY, Metrics, require_one_server
from .widgets import Widgets

SENT = 10


@pytest.mark.behaviour(
    "api/cache-list-metrics-hidden",
    default="1.37",
    needs="cluster-changes",
    docs="https://kubernetes.io/docs/reference/instrumentation/metrics/",
    breaking=True,
    remedy="Query apiserver_storage_list_* by the label storage: watchcache in place of apiserver_cache_list_*, and "
    "etcd where a query meant etcd alone.",
    unverified=NEVER_SEEN,
    seconds=3,
)
def test_cache_list_metrics_hidden(cluster, namespace, observed):
    """Lists from the watch cache MUST count in apiserver_storage_list_total, and not in apiserver_cache_list_total."""
    require_one_server(cluster)
    widgets = Widgets(cluster, namespace)
    for _ in range(SENT):
        widgets.cached().require()
    metrics = Metrics(cluster)
    if metrics.has(CACHE_LISTS):
        assert metrics.total(CACHE_LISTS, widgets.group) >= SENT
        return observed.absent(f"they count in {CACHE_LISTS}")
    if not metrics.has(LISTS):
        assert metrics.total("apiserver_request_total", widgets.group, 'verb="LIST"') >= SENT - 1
        return observed.absent("neither has arrived yet")
    assert SENT <= metrics.total(LISTS, widgets.group, 'storage="watchcache"') <= SENT + STRAY
    assert metrics.total(LISTS, widgets.group, 'storage="etcd"') <= STRAY
    return observed.present()
