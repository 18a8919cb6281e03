import base64
import secrets

import pytest

from kubematrix.testing import Field, ObjectsWith

from ..samples import NO_NODE
from .accounts import grant, request_token, with_token

STREAMS = r'(?=.*"pods/(exec|attach|portforward)")'


@pytest.mark.behaviour(
    "auth/websocket-exec-needs-create",
    gate="AuthorizePodWebsocketUpgradeCreatePermission",
    default="1.35",
    breaking=True,
    affects=ObjectsWith(
        "rules[]",
        STREAMS + r'(?=.*"get").*',
        kind="Role|ClusterRole",
        unless=Field("rules[]", STREAMS + r'(?=.*"verbs":\[[^\]]*"(create|\*)").*'),
    ),
    harm="may-stop",
    remedy="Add the verb create to roles that have only get on pods/exec, pods/attach or pods/portforward.",
    docs="https://kep.k8s.io/4006",
)
def test_websocket_exec_needs_create(cluster, namespace, observed):
    """An exec over a WebSocket MUST take the verb create, though its request is a GET.

    The pod has no node, so a request that is authorized gets as far as saying so.
    """
    namespace.create(namespace.pod("a", nodeSelector=NO_NODE))
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade |= {"Sec-WebSocket-Key": base64.b64encode(secrets.token_bytes(16)).decode()}

    def attempt(account, *verbs):
        role = grant(cluster, namespace, account, {"apiGroups": [""], "resources": ["pods/exec"], "verbs": verbs})
        token = request_token(namespace, account=account).require()["status"]["token"]
        path = namespace.path("Pod", "a", "exec") + "?command=true&stdout=true"
        return role, with_token(cluster, token, "GET", path, headers=upgrade)

    control, allowed = attempt("both", "create", "get")
    assert "does not have a host assigned" in allowed.message, allowed
    subject, reply = attempt("reader", "get")
    if reply.message == allowed.message:
        return observed.absent("get is enough")
    assert reply.status == 403 and "forbidden" in reply.message, reply
    observed.affected(subject, control=control)
    return observed.present()
