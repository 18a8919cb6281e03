import pytest

from kubematrix.parts.https import https_server
from kubematrix.parts.own_components import Exited
from kubematrix.testing import dig

from ..tables import row
from .roles import as_user
from .servers import GROUP, configured, create, too_old

FLAG, GATE = "authorization-config", "StructuredAuthorizationConfiguration"
USER, DENIAL = "ada", "denied by the test's webhook"
COMMON = {"kep": 3221, "needs": "binaries", "apart": True, "seconds": 8, "stable": "1.32"}
ROWS = [
    row(
        "auth/structured-authorization",
        "The API server MUST ask a file's authorizers in their order, and a webhook only where its conditions match.",
        "1.30",
        "v1beta1",
        gate=GATE,
        **COMMON,
    ),
    row(
        "auth/authorization-config-v1",
        "The API server MUST load a v1 AuthorizationConfiguration, and apply its order and its match conditions.",
        "1.32",
        "v1",
        **COMMON,
    ),
]


def configuration(version, kubeconfig):
    webhook = {
        "timeout": "30s",
        "subjectAccessReviewVersion": "v1",
        "matchConditionSubjectAccessReviewVersion": "v1",
        "failurePolicy": "NoOpinion",
        "connectionInfo": {"type": "KubeConfigFile", "kubeConfigFile": str(kubeconfig)},
        "matchConditions": [
            {"expression": "has(request.resourceAttributes) && request.resourceAttributes.namespace == 'guarded'"}
        ],
    }
    authorizers = [{"type": "Webhook", "name": "first", "webhook": webhook}, {"type": "RBAC", "name": "rbac"}]
    return {"apiVersion": f"{GROUP}/{version}", "kind": "AuthorizationConfiguration", "authorizers": authorizers}


@pytest.mark.parametrize("version", ROWS)
def test_structured_authorization(cluster, observed, tmp_path, version):
    """A webhook that denies all it hears of comes before RBAC, which allows the user everything."""
    heard = []

    def deny(path, review):
        heard.append(dig(review, "spec.resourceAttributes.namespace"))
        return review | {"status": {"allowed": False, "denied": True, "reason": DENIAL}}

    cluster.stand_in("an authorization webhook")
    config = configuration(version, tmp_path / "webhook.json")
    with https_server(cluster.local_machine(), deny) as webhook:
        (tmp_path / "webhook.json").write_text(webhook.kubeconfig())
        try:
            with configured(cluster, FLAG, config, {"authorization-mode": None}) as server:

                def list_in(namespace):
                    return server.admin.get(f"/api/v1/namespaces/{namespace}/configmaps", headers=as_user(USER))

                assert list_in("free").status == 403
                create(
                    server,
                    "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
                    USER,
                    roleRef={"kind": "ClusterRole", "name": "cluster-admin"},
                    subjects=[{"kind": "User", "name": USER}],
                )
                cluster.until("RBAC to allow the user", lambda: list_in("free"), lambda reply: reply.ok)
                denied = list_in("guarded")
        except Exited as exited:
            return observed.absent(too_old(exited, FLAG, gates=[GATE], config=config))
    assert denied.status == 403 and DENIAL in denied.message, denied
    assert set(heard) == {"guarded"}
    return observed.present()
