import pytest

from kubematrix.parts.own_components import own_apiserver


@pytest.mark.behaviour(
    "api/ready-waits-for-watch-cache",
    gate="WatchCacheInitializationPostStartHook",
    alpha="1.31",
    default="1.36",
    stable="1.37",
    needs="binaries",
    apart=True,
    docs="https://kep.k8s.io/4568",
    breaking=True,
    remedy="On a large cluster, lengthen the API server's start-up probe: it may get ready up to a minute later.",
    seconds=6,
)
def test_ready_waits_for_watch_cache(cluster, observed):
    """The API server's readiness MUST include its storage, so that no watch of a core resource then gets 429.

    The test's server has nothing stored, so it doesn't show how long readiness is put off.
    """
    with own_apiserver(cluster, {}) as server:

        def watch(resource):
            with server.admin.quiet.stream(f"/api/v1/{resource}", params={"watch": "true"}) as response:
                return response.status

        checks = server.admin.get("/readyz", params={"verbose": "true"}).text
        assert "[+]poststarthook/rbac/bootstrap-roles ok" in checks
        if "storage-readiness" not in checks:
            return observed.absent("readiness has no check of the storage")
        assert "[+]poststarthook/storage-readiness ok" in checks
        resources = [
            one["name"] for one in server.admin.get("/api/v1").require()["resources"] if "watch" in one["verbs"]
        ]
        assert "podtemplates" in resources  # which nothing in the server itself waits for
        assert {name: watch(name) for name in resources} == dict.fromkeys(resources, 200)
    return observed.present()
