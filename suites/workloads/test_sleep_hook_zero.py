import pytest

from .termination import pod_that_reports_sigterm, seconds_until_sigterm

HOOK = "spec.containers[0].lifecycle.preStop"
# A quarter of the pod's grace period, which a hook that never ended would use up. A busy node takes a few seconds.
PROMPT_SECONDS = 30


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
    seconds=4,
)
def test_sleep_hook_zero(namespace, observed):
    """A preStop sleep of 0 seconds MUST be accepted, and MUST neither fail nor hold back a deleted pod's SIGTERM.

    Some vendors' notes credit this to PodLifecycleSleepAction. Upstream, the zero value has a gate of its own.
    """

    def pod(seconds):
        return pod_that_reports_sigterm(namespace, "hooked", {"sleep": {"seconds": seconds}})

    reply = namespace.try_create(pod(0))
    if reply.refused(HOOK, "must specify a handler type") or reply.dropped(f"{HOOK}.sleep"):
        return observed.absent("there is no sleep action at all")
    if reply.refused(f"{HOOK}.sleep", "must be greater than 0"):
        namespace.try_create(pod(1), dry_run=True).require()
        return observed.absent("0 seconds was refused, though 1 is accepted")
    reply.require()

    negative = namespace.try_create(pod(-1), dry_run=True)
    assert negative.refused(f"{HOOK}.sleep"), negative
    delay = seconds_until_sigterm(namespace, "hooked")
    observed.note(f"SIGTERM came after {delay:.2f} s")
    assert delay < PROMPT_SECONDS, "the hook held back SIGTERM"
    assert "FailedPreStopHook" not in [event.get("reason") for event in namespace.events("hooked")]
    return observed.present()
