import pytest

from kubematrix.testing import ApiError, dig

from .watches import STREAMING


@pytest.mark.behaviour(
    "api/watch-list",
    gate="WatchList",
    alpha="1.27",
    default="1.32",
    off="1.33",
    docs=["https://kubernetes.io/docs/reference/using-api/api-concepts/#streaming-lists", "https://kep.k8s.io/3157"],
)
def test_watch_list(namespace, observed):
    """A watch with sendInitialEvents MUST send the existing objects, then a bookmark that ends them, then the changes.

    It is off in 1.33 alone. It takes etcd 3.4.31, 3.5.13 or later.
    """

    def create(name):
        namespace.create({"kind": "ConfigMap", "metadata": {"name": name, "labels": {"watched": "yes"}}})

    create("existing")
    seen = []
    try:
        for event in namespace.api.watch(namespace.path("ConfigMap"), params=STREAMING):
            thing = event["object"]
            if event["type"] == "ERROR":
                assert "RequestWatchProgress" in thing["message"], thing
                observed.present_so_far()
                pytest.skip("needs etcd 3.4.31, 3.5.13 or later: the API server finds this cluster's too old.")
            if event["type"] != "BOOKMARK":
                seen.append(thing["metadata"]["name"])
            elif dig(thing, "metadata.annotations", {}).get("k8s.io/initial-events-end") == "true":
                seen.append("the end")
            if seen == ["existing"] and event["type"] == "ADDED":
                create("later")
            if "later" in seen:
                break
    except ApiError as error:
        if error.reply.refused("sendInitialEvents", "unless the WatchList feature gate is enabled"):
            return observed.absent("sendInitialEvents is refused")
        if error.reply.refused("resourceVersionMatch", "forbidden for watch"):
            return observed.absent("a watch takes no resourceVersionMatch")
        raise

    observed.note("the watch sent", seen)
    if seen == ["existing", "later"]:
        return observed.absent("the options were ignored: nothing marks the end of the existing objects")
    assert seen == ["existing", "the end", "later"]
    return observed.present()
