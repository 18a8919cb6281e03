"""What the rows on scheduling share."""

from kubematrix.testing import condition, dig

NEEDS = ("controllers", "cluster-changes")
SECONDS = 45


def node_of(namespace, pod):
    bound = namespace.wait("Pod", pod, lambda found: dig(found, "spec.nodeName"), "to be bound", seconds=SECONDS)
    return bound["spec"]["nodeName"]


def is_unschedulable(pod, saying=""):
    scheduled = condition(pod, "PodScheduled")
    return scheduled.get("reason") == "Unschedulable" and saying in scheduled.get("message", "")


def wait_turned_down(namespace, pod, saying):
    """The pod, once the scheduler has found no node for it, in words that hold `saying`."""

    def turned_down(found):
        assert not dig(found, "spec.nodeName"), (
            f"the pod {pod} should stay pending, but is on {found['spec']['nodeName']}"
        )
        return is_unschedulable(found, saying)

    return namespace.wait("Pod", pod, turned_down, f"to be unschedulable for {saying!r}", seconds=SECONDS)


def is_leaving(pod):
    """No kubelet confirms the end of a pod on a fake node, so a deleted one stays in this state."""
    return bool(dig(pod, "metadata.deletionTimestamp"))
