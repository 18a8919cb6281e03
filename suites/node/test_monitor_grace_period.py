from datetime import UTC, datetime

import pytest

from kubematrix.testing import condition

# The controller looks every 5 s, and the times are whole seconds.
OLD, NEW = range(39, 47), range(49, 58)


@pytest.mark.behaviour(
    "node/monitor-grace-period",
    default="1.32",
    needs=["controllers", "cluster-changes", "flags"],  # so never where a provider has set the flag
    breaking=True,
    remedy="If your failover counts on 40 s, set the controller manager's --node-monitor-grace-period.",
    docs="https://kubernetes.io/docs/reference/node/node-status/#condition",
    seconds=55,
)
def test_monitor_grace_period(cluster, namespace, observed):
    """A node that has gone silent MUST be marked Unknown 49 to 57 s after the controller last saw it change.

    Both times are the controller's own: that of its event about the new node, and that of the condition.
    """
    cluster.stand_in("a Node without a kubelet")
    name = namespace.name
    # In a zone of its own, as many silent nodes would slow the evictions in theirs.
    zone = {f"{prefix}.kubernetes.io/zone": name for prefix in ("topology", "failure-domain.beta")}
    ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"}
    cluster.create(
        {
            "kind": "Node",
            "metadata": {"name": name, "labels": zone},
            "spec": {"taints": [{"key": "kubematrix/silent", "effect": "NoSchedule"}]},
            "status": {"conditions": [ready]},
        }
    )
    node = cluster.wait(
        "Node", name, lambda node: condition(node, "Ready")["status"] == "Unknown", "to be given up", seconds=120
    )
    events = cluster.until(
        "the controller's event about the node",
        lambda: [event for event in cluster.events(name) if event["reason"] == "RegisteredNode"],
        judged=False,
    )
    seen, given_up = map(
        datetime.fromisoformat, (events[0]["firstTimestamp"], condition(node, "Ready")["lastTransitionTime"])
    )
    if (seconds := int((given_up - seen).total_seconds())) in OLD:
        return observed.absent(f"after {seconds} s")
    assert seconds in NEW
    return observed.present(f"after {seconds} s")
