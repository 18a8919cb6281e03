import pytest

from kubematrix.parts.own_components import own_apiserver

from .accounts import bearing
from .callees import callee
from .certificates import Authority, encoded, for_host
from .servers import account_with_token, create

GROUP = "sample.kubematrix.test"
RESOURCES = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": f"{GROUP}/v1", "resources": []}


@pytest.mark.behaviour(
    "auth/front-proxy-uid",
    gate="RemoteRequestHeaderUID",
    alpha="1.32",
    default="1.33",
    needs="binaries",
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/configure-aggregation-layer/",
    apart=True,
    seconds=8,
)
def test_front_proxy_uid(cluster, observed, tmp_path):
    """A request that is passed on to an aggregated API MUST carry its user's uid in X-Remote-Uid."""
    authority = Authority()
    (tmp_path / "api.pem").write_text(authority.issue("CN=api", for_host("api.own.svc")))
    cluster.stand_in("an aggregated API server")
    with (
        callee(cluster.local_machine(), tmp_path / "api.pem", lambda _: RESOURCES) as (port, heard),
        own_apiserver(cluster, {}) as server,
    ):
        account, token = account_with_token(server)
        create(
            server, "/api/v1/namespaces/own/services", "api", spec={"type": "ExternalName", "externalName": "localhost"}
        )
        spec = {
            "group": GROUP,
            "version": "v1",
            "groupPriorityMinimum": 100,
            "versionPriority": 1,
            "service": {"namespace": "own", "name": "api", "port": port},
            "caBundle": encoded(authority.pem),
        }
        create(server, "/apis/apiregistration.k8s.io/v1/apiservices", f"v1.{GROUP}", spec=spec)
        cluster.until(
            "the aggregated API to answer",
            lambda: server.anonymous.get(f"/apis/{GROUP}/v1", headers=bearing(token)),
            lambda reply: reply.body == RESOURCES,
        )
    uids = {headers["X-Remote-Uid"] for headers in heard if headers["X-Remote-User"] == "system:serviceaccount:own:own"}
    if uids == {None}:
        return observed.absent("X-Remote-User arrives without it")
    assert uids == {account["metadata"]["uid"]}
    return observed.present()
