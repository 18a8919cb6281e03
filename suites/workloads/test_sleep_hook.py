import pytest

from kubematrix.testing import ClusterError

from .termination import pod_that_reports_sigterm, seconds_until_sigterm

SECONDS = 4
HOOK = "spec.containers[0].lifecycle.preStop"


@pytest.mark.behaviour(
    "workloads/sleep-hook",
    gate="PodLifecycleSleepAction",
    alpha="1.29",
    default="1.30",
    stable="1.34",
    needs=["node"],
    docs=["https://kubernetes.io/docs/concepts/containers/container-lifecycle-hooks/", "https://kep.k8s.io/3960"],
    seconds=8,
)
def test_sleep_hook(namespace, observed):
    """A preStop sleep MUST delay a deleted pod's SIGTERM by that long."""
    reply = namespace.try_create(pod_that_reports_sigterm(namespace, "hooked", {"sleep": {"seconds": SECONDS}}))
    if reply.refused(HOOK, "must specify a handler type"):
        return observed.absent("the sleep was discarded, and the hook refused for having no handler")
    if reply.dropped(f"{HOOK}.sleep"):
        return observed.absent("the sleep was silently dropped")
    reply.require()

    namespace.create(pod_that_reports_sigterm(namespace, "control"))
    control = seconds_until_sigterm(namespace, "control")
    hooked = seconds_until_sigterm(namespace, "hooked")
    observed.note(f"SIGTERM came after {hooked:.2f} s with the hook, and {control:.2f} s without")
    if hooked < SECONDS - 0.01:  # the clock counts in hundredths
        return observed.absent("the API server kept the sleep, but the kubelet did not wait")
    if control >= SECONDS:
        raise ClusterError(f"this node takes {control:.1f} s to send SIGTERM with no hook, so the delay proves nothing")
    return observed.present()
