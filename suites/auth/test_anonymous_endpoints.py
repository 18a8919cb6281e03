import pytest

from kubematrix.parts.own_components import Exited

from .issuers import FLAG, cannot_load, configuration
from .servers import configured

GATE = "AnonymousAuthConfigurableEndpoints"
MISSPELT = "AnonymousAuthConfigurableEnpoints"  # as the server's refusal has it


@pytest.mark.behaviour(
    "auth/anonymous-endpoints",
    gate=GATE,
    also_gates="StructuredAuthenticationConfiguration",
    alpha="1.31",
    default="1.32",
    stable="1.34",
    needs="binaries",
    docs="https://kep.k8s.io/4633",
    apart=True,
    seconds=8,
)
def test_anonymous_endpoints(cluster, observed):
    """Anonymous requests MUST get in only on the paths that the file lists, even where RBAC would allow more."""
    config = configuration(anonymous={"enabled": True, "conditions": [{"path": "/livez"}]})
    try:
        with configured(cluster, FLAG, config) as server:
            as_anonymous = {"Impersonate-User": "system:anonymous"}
            assert server.admin.get("/version", headers=as_anonymous).ok, "RBAC doesn't allow the other path"
            assert [server.anonymous.get(path).status for path in ("/livez", "/version", "/readyz")] == [200, 401, 401]
    except Exited as exited:
        return observed.absent(cannot_load(exited, config, GATE, MISSPELT, field="anonymous"))
    return observed.present()
