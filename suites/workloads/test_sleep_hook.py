import math

import pytest

from kubematrix.testing import scaled

from .termination import TOLERANCE_SECONDS, delay_by_sleep, pod_that_reports_sigterm

SECONDS = 7
SLEEP = {"sleep": {"seconds": SECONDS}}
HOOK = "spec.containers[0].lifecycle.preStop"


@pytest.mark.behaviour(
    "workloads/sleep-hook",
    gate="PodLifecycleSleepAction",
    alpha="1.29",
    default="1.30",
    stable="1.34",
    needs=["node"],
    docs=["https://kubernetes.io/docs/concepts/containers/container-lifecycle-hooks/", "https://kep.k8s.io/3960"],
    seconds=12,
)
def test_sleep_hook(namespace, observed):
    """A preStop sleep MUST delay a deleted pod's SIGTERM by that long, and by at most 3 s more."""
    reply = namespace.try_create(pod_that_reports_sigterm(namespace, "trial", SLEEP), dry_run=True)
    if reply.refused(HOOK, "must specify a handler type"):
        return observed.absent("the sleep was discarded, and the hook refused for having no handler")
    if reply.dropped(f"{HOOK}.sleep"):
        return observed.absent("the sleep was silently dropped")
    reply.require()

    # The sleep grows with the tolerance, or a slow node's own delay could pass for it.
    seconds, tolerance = math.ceil(scaled(SECONDS)), scaled(TOLERANCE_SECONDS)
    hooked, control = delay_by_sleep(namespace, observed, seconds)
    if hooked < seconds - 0.01:  # the clock counts in hundredths
        assert hooked - control < tolerance, f"the sleep was cut short, to {hooked - control:.1f} s"
        return observed.absent("the API server kept the sleep, but the kubelet did not wait")
    assert hooked - control < seconds + tolerance, f"the sleep took {hooked - control:.1f} s"
    return observed.present()
