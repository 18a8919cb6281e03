"""Rows that start a kubelet of their own."""

import re

from kubematrix.parts.own_node import NEEDS, Exited

OWN_NODE = {"needs": NEEDS, "follows": "node"}


def refusal(node, saying, config=None, flags=None, **options):
    """Starts the kubelet. If it exits instead, it must be with words that match `saying`, and those are returned."""
    try:
        node.start(config, flags, **options)
    except Exited as exited:
        # An unknown flag brings the whole usage, in which any words may stand. Old releases give the error after it.
        before, _, usage = exited.log.partition("\nUsage:")
        if found := re.search(saying, "\n".join([before, *re.findall(r"(?m)^F\d{4} .*", usage)])):
            return f"the kubelet exits: {found[0]}"
        raise
    return None


def lacks(node, key, saying, config):
    """Starts the kubelet, and says how it lacks this key of its file: by a refusal, or by passing over it."""
    return refusal(node, saying, config) or (None if key in node.settings() else f"the kubelet ignores {key}")


def grant(cluster, node, rules):
    """Lets the node's user do this."""
    name = {"name": node.name}
    cluster.create({"kind": "ClusterRole", "metadata": name, "rules": rules})
    binding = {"roleRef": {"kind": "ClusterRole", **name}, "subjects": [{"kind": "User", "name": node.user}]}
    cluster.create({"kind": "ClusterRoleBinding", "metadata": name, **binding})


def register(cluster, node, **status):
    """Makes the Node before its kubelet can."""
    cluster.create(
        {"kind": "Node", "metadata": {"name": node.name}, "spec": {"taints": [node.taint]}, "status": status}
    )
