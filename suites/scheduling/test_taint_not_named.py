import re

import pytest

from kubematrix.parts.fake_nodes import fake_nodes


@pytest.mark.behaviour(
    "scheduling/taint-not-named",
    default="1.34.2",
    introduced="1.18",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    remedy="Read the Nodes in alerts that took a taint's key from the scheduler's message.",
    seconds=3,
)
def test_taint_not_named(cluster, namespace, observed):
    """The scheduler MUST say that a taint keeps a pod off, and not which."""
    with fake_nodes(cluster, namespace) as nodes:
        namespace.create(nodes.pod("control"))
        nodes.wait_bound("control")
        namespace.create(nodes.pod("a") | {"spec": nodes.pod("a")["spec"] | {"tolerations": []}})
        message = nodes.wait_unschedulable("a", "taint")
    if "kubematrix/fake-node" in message:
        return observed.absent(message)
    assert re.search(r"untolerated taint\(s\)|had taints that", message) and "taint {" not in message, message
    return observed.present(message)
