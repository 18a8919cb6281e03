"""Requests in the name of a node that doesn't exist."""

from kubematrix.testing import NotRun


def as_node(name):
    return {"Impersonate-User": f"system:node:{name}", "Impersonate-Group": "system:nodes"}


def require_node_restriction(cluster, node):
    """The plugin is not on by default. Its oldest rule tells: a node may register no other."""
    other = {"metadata": {"name": f"{node}-other"}}
    reply = cluster.api.request("POST", "/api/v1/nodes", other, params={"dryRun": "All"}, headers=as_node(node))
    if reply.ok:
        raise NotRun("needs the admission plugin NodeRestriction: add it to --enable-admission-plugins.")
    assert reply.status == 403 and "modify node" in reply.message, reply


def pod_on(namespace, node, name="a", **spec):
    """No kubelet would confirm its end, so it has no grace period."""
    return namespace.create(namespace.pod(name, nodeName=node, terminationGracePeriodSeconds=0, **spec))
