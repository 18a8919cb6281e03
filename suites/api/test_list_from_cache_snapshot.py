import pytest

from .metrics import STRAY, lists_served, require_one_server
from .widgets import Widgets

PAGES = 10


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

    before = lists_served(cluster, widgets.group)
    for _ in range(PAGES):
        (second,) = cluster.api.quiet.get(widgets.path, params={"limit": 1, "continue": token}).require()["items"]
        assert (second["metadata"]["name"], second["colour"]) == ("second", "red")
    from_cache, from_etcd = (
        after - earlier for earlier, after in zip(before, lists_served(cluster, widgets.group), strict=True)
    )
    observed.note(f"{PAGES} pages added {from_cache:g} lists from the cache, and {from_etcd:g} from etcd")
    if from_etcd >= PAGES and from_cache <= STRAY:
        return observed.absent("etcd served the pages")
    assert from_cache >= PAGES and from_etcd <= STRAY
    return observed.present()
