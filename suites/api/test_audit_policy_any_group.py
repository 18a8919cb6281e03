import pytest

from kubematrix.parts.own_components import Exited

from .audit import audit_events, audited_apiserver

RULE = {"verbs": ["create"], "resources": [{"group": "*", "resources": ["configmaps", "roles"]}]}
# The Secret goes first: by the time that the others are logged, it would be too.
WRITES = {
    "secrets": "/api/v1",
    "configmaps": "/api/v1",
    "roles": "/apis/rbac.authorization.k8s.io/v1",
}


@pytest.mark.behaviour(
    "api/audit-policy-any-group",
    default="1.36",
    needs="binaries",
    apart=True,
    docs="https://kubernetes.io/docs/reference/config-api/apiserver-audit.v1/",
    seconds=6,
)
def test_audit_policy_any_group(cluster, observed, tmp_path):
    """An audit rule with the group "*" MUST log the resources that it names in any API group, and no others."""
    log = tmp_path / "audit.log"

    def logged():
        about = (event["objectRef"] for event in audit_events(log))
        return {one["resource"] for one in about if one.get("name") == "ours"}

    try:
        with audited_apiserver(cluster, log, **RULE) as server:
            for resource, base in WRITES.items():
                path = f"{base}/namespaces/kube-system/{resource}"
                server.admin.request("POST", path, {"metadata": {"name": "ours"}}).require()
            found = cluster.until("both writes to be logged", logged, lambda found: found >= {"configmaps", "roles"})
    except Exited as ended:
        assert 'group: Invalid value: "*"' in ended.log.replace("\\", ""), str(ended)
        return observed.absent("the server refuses the policy")
    assert "secrets" not in found
    return observed.present()
