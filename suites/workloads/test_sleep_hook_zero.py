import pytest

from kubematrix.testing import scaled

from .termination import TOLERANCE_SECONDS, delay_by_sleep, pod_that_reports_sigterm, seconds_until_sigterm

FAILED = "FailedPreStopHook"
HOOK = "spec.containers[0].lifecycle.preStop"


@pytest.mark.behaviour(
    "workloads/sleep-hook-zero",
    gate="PodLifecycleSleepActionAllowZero",
    alpha="1.32",
    default="1.33",
    stable="1.34",
    also_gates="PodLifecycleSleepAction",
    needs=["node"],
    follows="control-plane",
    docs=["https://kubernetes.io/docs/concepts/containers/container-lifecycle-hooks/", "https://kep.k8s.io/4818"],
    seconds=7,
)
def test_sleep_hook_zero(namespace, observed):
    """A preStop sleep of 0 seconds MUST be accepted, and MUST neither fail nor hold back SIGTERM by 3 s or more.

    Some vendors' notes credit this to PodLifecycleSleepAction. Upstream, the zero value has a gate of its own.
    """

    def pod(seconds):
        return pod_that_reports_sigterm(namespace, "hooked", {"sleep": {"seconds": seconds}})

    reply = namespace.try_create(pod(0), dry_run=True)
    if reply.refused(HOOK, "must specify a handler type") or reply.dropped(f"{HOOK}.sleep"):
        return observed.absent("there is no sleep action at all")
    if reply.refused(f"{HOOK}.sleep", "must be greater than 0"):
        namespace.try_create(pod(1), dry_run=True).require()
        return observed.absent("0 seconds was refused, though 1 is accepted")
    reply.require()

    negative = namespace.try_create(pod(-1), dry_run=True)
    assert negative.refused(f"{HOOK}.sleep"), negative
    namespace.create(pod_that_reports_sigterm(namespace, "failing", {"exec": {"command": ["false"]}}))
    hooked, control = delay_by_sleep(namespace, observed, 0)
    assert hooked - control < scaled(TOLERANCE_SECONDS), f"the hook held back SIGTERM for {hooked - control:.1f} s"

    def failed_hooks():
        return {event["involvedObject"]["name"] for event in namespace.events() if event["reason"] == FAILED}

    # A kubelet sends its events in order, so those of the earlier pods have come before this one's.
    seconds_until_sigterm(namespace, "failing")
    assert namespace.until(f"the event {FAILED}", failed_hooks, lambda pods: "failing" in pods) == {"failing"}
    return observed.present()
