import pytest

from .metrics import Metrics, require_one_server
from .widgets import Widgets

LISTS = "apiserver_storage_list_total"
PAGES = 10
STRAY = 3
"""Lists that the garbage collector and the quota controller may add as they discover the resource."""


@pytest.mark.behaviour(
    "api/list-from-cache-snapshot",
    gate="ListFromCacheSnapshot",
    alpha="1.33",
    default="1.34",
    needs=["cluster-changes"],
    docs="https://kep.k8s.io/4988",
    seconds=4,
)
def test_list_from_cache_snapshot(cluster, namespace, observed):
    """A list's later pages MUST come from the watch cache, not from etcd, and show the state of its first page."""
    require_one_server(cluster)
    widgets = Widgets(cluster, namespace)

    def lists():
        """How many lists the cache and etcd have served."""
        metrics = Metrics(cluster)
        if metrics.has(LISTS, 'storage="'):  # from 1.37 one counter has both
            return [metrics.total(LISTS, widgets.group, f'storage="{name}"') for name in ("watchcache", "etcd")]
        assert metrics.has("apiserver_cache_list_total") or not cluster.version.at_least("1.23"), (
            "no count of the cache"
        )
        cache = metrics.total("apiserver_cache_list_total", widgets.group)
        if metrics.has(LISTS):
            return cache, metrics.total(LISTS, widgets.group)
        # Before 1.23 there is only one count, for all custom resources together.
        return cache, metrics.total("etcd_request_duration_seconds_count", 'operation="list', "nstructured")

    def wait_for_cache(colours):
        cluster.until(
            f"the cache to hold {colours}",
            lambda: sorted(widget["colour"] for widget in widgets.cached().require()["items"]),
            lambda cached: cached == colours,
        )

    widgets.create("first", colour="red")
    widgets.create("second", colour="red")
    wait_for_cache(["red", "red"])
    token = cluster.api.get(widgets.path, params={"limit": 1}).require()["metadata"]["continue"]
    widgets.paint("second", "blue")
    wait_for_cache(["blue", "red"])

    before = lists()
    for _ in range(PAGES):
        (second,) = cluster.api.quiet.get(widgets.path, params={"limit": 1, "continue": token}).require()["items"]
        assert (second["metadata"]["name"], second["colour"]) == ("second", "red")
    from_cache, from_etcd = (after - earlier for earlier, after in zip(before, lists(), strict=True))
    observed.note(f"{PAGES} pages added {from_cache:g} lists from the cache, and {from_etcd:g} from etcd")
    if from_etcd >= PAGES and from_cache <= STRAY:
        return observed.absent("etcd served the pages")
    assert from_cache >= PAGES and from_etcd <= STRAY
    return observed.present()
