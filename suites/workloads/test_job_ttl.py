import pytest

from kubematrix.testing import condition, dig

from ..samples import workload
from .reported import instant

TTL = 5


@pytest.mark.behaviour(
    "workloads/job-ttl",
    gate="TTLAfterFinished",
    alpha="1.12",
    default="1.21",
    stable="1.23",
    needs=["controllers", "node"],
    follows="control-plane",
    breaking=True,
    remedy="Remove or raise the field where a finished Job or its logs must stay, as under a GitOps tool.",
    docs="https://kep.k8s.io/592",
    seconds=10,
)
def test_job_ttl(namespace, observed):
    """A finished Job MUST be deleted once its ttlSecondsAfterFinished are over. A twin without them stays."""
    namespace.create(workload("Job", script="true")(namespace, "twin"))
    namespace.wait_condition("Job", "twin", "Complete", judged=False)
    # The finalizer keeps the time of its deletion readable.
    held = {"finalizers": ["kubematrix.test/held"]}
    subject = workload("Job", {"ttlSecondsAfterFinished": TTL}, held, script="true")(namespace, "a")
    try:
        is_dropped = namespace.try_create(subject).dropped("spec.ttlSecondsAfterFinished")
        job = namespace.wait_condition("Job", "a", "Complete", judged=False)
        if is_dropped:
            assert not dig(job, "metadata.deletionTimestamp")
            return observed.absent("the field is dropped, and the Job stays")
        job = namespace.wait("Job", "a", lambda one: dig(one, "metadata.deletionTimestamp"), "to be deleted")
    finally:
        namespace.try_patch("Job", "a", {"metadata": {"finalizers": None}})
    kept = instant(job["metadata"]["deletionTimestamp"]) - instant(condition(job, "Complete")["lastTransitionTime"])
    assert kept.total_seconds() >= TTL - 1, "it went before its time"  # by two components' clocks, in whole seconds
    namespace.until("its pod to go too", lambda: not namespace.list("Pod", labels={"job-name": "a"}))
    assert not dig(namespace.get("Job", "twin"), "metadata.deletionTimestamp")
    return observed.present()
