import pytest

from kubematrix.parts.own_node import own_node

from . import kubelet
from .own import OWN_NODE, lacks


@pytest.mark.behaviour(
    "node/log-query",
    gate="NodeLogQuery",
    alpha="1.27",
    default="1.36",
    stable="1.36",
    docs=["https://kubernetes.io/docs/concepts/cluster-administration/system-logs/", "https://kep.k8s.io/2258"],
    seconds=10,
    **OWN_NODE,
)
def test_log_query(cluster, namespace, observed):
    """With enableSystemLogQuery, the kubelet MUST answer logs/?query=FOLDER/FILE with that file under /var/log.

    The documented form with a leading slash is not tried: 1.34.3 refuses it, as a path that leaves the folder.
    """
    content = f"a line of {namespace.name}\n"
    with own_node(cluster, namespace) as node:
        if how := lacks(
            node, "enableSystemLogQuery", "NodeLogQuery feature gate is required", {"enableSystemLogQuery": True}
        ):
            return observed.absent(how)
        node.machine.path("/var/log/app").mkdir()
        node.machine.path("/var/log/app/own.log").write_text(content)
        reply, control = (kubelet.ask(cluster, node.name, f"logs/?query=app/{name}.log") for name in ("own", "missing"))
    assert (reply.status, reply.text) == (200, content)
    assert control.status in (404, 406), control
    return observed.present()
