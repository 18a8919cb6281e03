"""Which nodes a test can use."""

from kubematrix.backends.base import OWNER_LABEL
from kubematrix.client.reply import Object, dig, has_condition

UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized"
"""The taint of a node that waits for its cloud provider."""


def takes_our_pods(node: Object) -> bool:
    """Whether a busybox pod with no tolerations is scheduled to this node, and really runs there."""
    tainted = any(taint["effect"] != "PreferNoSchedule" for taint in dig(node, "spec.taints", []))
    usable = has_condition(node, "Ready") and not tainted and not dig(node, "spec.unschedulable")
    # A test's own Node has no kubelet, and one of KWOK's only reports pods as running.
    labels, annotations = dig(node, "metadata.labels", {}), dig(node, "metadata.annotations", {})
    simulated = OWNER_LABEL in labels or "kwok.x-k8s.io/node" in annotations
    return usable and not simulated and system_of(node) == "linux"


def system_of(node: Object) -> str:
    return str(dig(node, "status.nodeInfo.operatingSystem", ""))
