import pytest

from kubematrix.testing import KnownBug, has_condition

from .checks import comes_true, pull
from .workloads import job


@pytest.mark.behaviour(
    "regressions/job-suspended-zero",
    gate="SuspendJob",
    alpha="1.21",
    default="1.22",
    stable="1.24",
    needs=["controllers"],
    docs=pull(132614),
    known=KnownBug(
        versions="1.32.0..1.32.6, 1.33.0..1.33.2",
        symptom="suspended Job never became Complete",
        reason="Validation refuses to let a Job complete that has no start time.",
        link=pull(132614),
        measured="1.32.2",
    ),
)
def test_job_suspended_zero(namespace, observed):
    """A suspended Job that asks for no completions MUST become Complete."""

    def complete(found):
        return has_condition(found, "Complete")

    reply = namespace.try_create(job(namespace, "suspended", completions=0, suspend=True))
    reply.require()
    if reply.dropped("spec.suspend"):
        return observed.absent("spec.suspend was dropped")
    namespace.create(job(namespace, "control", completions=0))
    namespace.wait("Job", "control", complete, "to complete")
    completed = comes_true(
        namespace, "the suspended Job to complete", lambda: namespace.get("Job", "suspended"), complete
    )
    assert completed, "the suspended Job never became Complete, unlike its unsuspended twin"
    return observed.present()
