import pytest

from kubematrix.testing import KnownBug, dig

from .checks import answered, pull
from .workloads import parked_pod


@pytest.mark.behaviour(
    "regressions/poststart-sleep-panic",
    gate="PodLifecycleSleepAction",
    alpha="1.29",
    default="1.30",
    stable="1.34",
    docs=pull(130496),
    known=KnownBug(
        versions="1.32.0..1.32.2",
        symptom="closed the connection with no reply",
        reason="Updating a pod panics when it has a postStart sleep and no preStop hook.",
        link=pull(130496),
        measured="1.32.2",
    ),
)
def test_poststart_sleep_panic(namespace, observed):
    """A pod with a postStart sleep and no preStop hook MUST accept an update."""
    hook = {"lifecycle": {"postStart": {"sleep": {"seconds": 1}}}}
    reply = namespace.try_create(parked_pod(namespace, "sleeper", container=hook))
    field = "spec.containers[0].lifecycle.postStart"
    if reply.refused(field, "must specify a handler type") or reply.dropped(f"{field}.sleep"):
        return observed.absent("the sleep action is unknown")
    reply.require()
    updated = answered(lambda: namespace.try_patch("Pod", "sleeper", {"metadata": {"labels": {"updated": "yes"}}}))
    assert dig(updated.require(), "metadata.labels.updated") == "yes"
    return observed.present()
