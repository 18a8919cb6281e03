import re

import pytest

from .own import OWN_NODE, grant, register

ATTEMPTS = 4


@pytest.mark.behaviour(
    "node/register-when-forbidden",
    default="1.32",
    covers="KubeletRegistrationGetOnExistsOnly",
    **OWN_NODE,
    seconds=8,
)
def test_register_when_forbidden(cluster, node, namespace, observed):
    """A kubelet that may not create Nodes MUST adopt the one that was made for it.

    Its user is not in the group of nodes, and has their role but for that one verb.
    """
    rules = cluster.get("ClusterRole", "system:node")["rules"]
    for rule in rules:
        if "nodes" in rule.get("resources", []):
            rule["verbs"] = [verb for verb in rule["verbs"] if verb != "create"]
    grant(cluster, node, rules)
    register(cluster, node)
    node.launch(groups=[])

    def outcome():
        log = node.log()
        if "Successfully registered node" in log:
            return "adopted"
        return len(re.findall("Unable to register node.*cannot create resource", log)) >= ATTEMPTS

    if node.until("the kubelet to register, or to keep failing", outcome, seconds=180) != "adopted":
        return observed.absent("it keeps trying to create the Node")
    cluster.wait_condition("Node", node.name, "Ready")
    return observed.present()
