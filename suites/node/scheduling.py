"""The scheduler's verdict on a pod that asks for a device."""

from kubematrix.testing import condition, dig


def wait_unschedulable(namespace, pod, saying):
    def refused(found):
        assert not dig(found, "spec.nodeName"), f"the pod {pod} was scheduled"
        return saying in condition(found, "PodScheduled").get("message", "")

    namespace.wait("Pod", pod, refused, f"to be unschedulable: {saying}")
