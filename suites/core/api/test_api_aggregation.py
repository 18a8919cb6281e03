import json

import pytest

from kubematrix.testing import condition, dig

from .extension_server import extension_server

SECONDS = 45


@pytest.mark.behaviour(
    "core/api-aggregation",
    needs=["cluster-changes", "machines"],
    uses="aggregation",
    alone=True,  # an unavailable API fails kubectl's discovery, and holds up the deletion of namespaces
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/configure-aggregation-layer/",
    seconds=2,
)
def test_api_aggregation(cluster, namespace, observed):
    """An APIService MUST be Available while its server runs, which gets the front proxy's certificate and the caller.

    The server trusts what any extension server does: the settings that the cluster publishes in kube-system.
    """
    published = cluster.in_namespace("kube-system").get("ConfigMap", "extension-apiserver-authentication")["data"]
    authority = published.get("requestheader-client-ca-file")
    assert authority, f"the cluster should publish its front proxy's CA, but publishes only {sorted(published)}"
    allowed, user_headers = (
        json.loads(published.get(f"requestheader-{key}") or "[]") for key in ("allowed-names", "username-headers")
    )
    group, caller = f"{namespace.name}.kubematrix.test", f"{namespace.name}-caller"
    name, base = f"v1.{group}", f"/apis/{group}/v1"

    def call():
        headers = {"Impersonate-User": caller, "Impersonate-Group": "system:masters"}
        return cluster.api.get(f"{base}/callers/me", headers=headers)

    def listed():
        return [one["versions"] for one in cluster.api.get("/apis").require()["groups"] if one["name"] == group]

    cluster.stand_in("an aggregated API server")
    with extension_server(cluster.machine(), f"api.{namespace.name}.svc", f"{group}/v1", authority) as (port, bundle):
        # An endpoint can't be on loopback, but an external name can lead there.
        spec = {"type": "ExternalName", "externalName": "localhost"}
        namespace.create({"kind": "Service", "metadata": {"name": "api"}, "spec": spec})
        spec = {"group": group, "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1, "caBundle": bundle}
        service = {"namespace": namespace.name, "name": "api", "port": port}
        cluster.create({"kind": "APIService", "metadata": {"name": name}, "spec": spec | {"service": service}})
        cluster.wait_condition("APIService", name, "Available", seconds=SECONDS)
        wanted = [[{"groupVersion": f"{group}/v1", "version": "v1"}]]
        cluster.until("the group to be in discovery", listed, lambda found: found == wanted, seconds=SECONDS)
        seen = cluster.until("a request to reach the server", call, lambda reply: reply.ok, seconds=SECONDS).body
        resources = dig(cluster.api.get(base).require(), "resources[0].name")
        assert resources == "callers", f"{base} should hold the server's resources, but begins with {resources}"

    assert seen["certificate"] and seen["certificate"] in (allowed or [seen["certificate"]]), (
        f"a request should come with the front proxy's certificate {allowed}, but came with {seen['certificate']}"
    )
    users = [user for header in user_headers for user in seen["headers"].get(header.lower(), [])]
    assert users == [caller], f"a request should name its caller {caller} in {user_headers}, but named {users}"

    stopped = call()
    assert stopped.status == 503, f"with its server stopped, the group should answer 503, but: {stopped}"
    # Any change has the server checked at once, and not at the next round in 30 s.
    cluster.patch("APIService", name, {"metadata": {"annotations": {"kubematrix.test/server": "stopped"}}})
    cluster.wait(
        "APIService",
        name,
        lambda found: condition(found, "Available").get("status") == "False",
        "to be unavailable with its server stopped",
        seconds=SECONDS,
    )
    return observed.present()
