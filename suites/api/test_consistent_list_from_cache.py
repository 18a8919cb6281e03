import pytest

from .metrics import STRAY, lists_served, require_one_server
from .widgets import Widgets

SENT = 10


@pytest.mark.behaviour(
    "api/consistent-list-from-cache",
    gate="ConsistentListFromCache",
    alpha="1.28",
    default="1.31",
    stable="1.34",
    needs="cluster-changes",
    docs="https://kep.k8s.io/2340",
    seconds=4,
)
def test_consistent_list_from_cache(cluster, namespace, observed):
    """A list with no resourceVersion MUST come from the watch cache, and still show the latest write.

    It takes etcd 3.4.31, 3.5.13 or later.
    """
    require_one_server(cluster)
    widgets = Widgets(cluster, namespace)
    widgets.create("only")
    before = lists_served(cluster, widgets.group)
    for colour in map(str, range(SENT)):
        widgets.paint("only", colour)
        assert [widget["colour"] for widget in cluster.api.quiet.get(widgets.path).require()["items"]] == [colour]
    after = lists_served(cluster, widgets.group)
    from_cache, from_etcd = after[0] - before[0], after[1] - before[1]
    observed.note(f"{SENT} lists added {from_cache:g} from the cache, and {from_etcd:g} from etcd")
    if from_etcd >= SENT and from_cache <= STRAY:
        if not cluster.disposable:
            pytest.skip("needs etcd 3.4.31, 3.5.13 or later: etcd served the lists, and this one's version is unknown.")
        return observed.absent("etcd served the lists")
    # To learn etcd's revision, the server may ask it for a list of one object each time.
    assert from_cache >= SENT and from_etcd <= SENT + STRAY
    return observed.present()
