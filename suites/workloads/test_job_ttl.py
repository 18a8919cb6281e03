import time

import pytest

from kubematrix.testing import ObjectsWith, has_condition

from ..samples import workload


@pytest.mark.behaviour(
    "workloads/job-ttl",
    gate="TTLAfterFinished",
    alpha="1.12",
    default="1.21",
    stable="1.23",
    needs=["controllers", "node"],
    follows="control-plane",
    breaking=True,
    affects=ObjectsWith("spec.ttlSecondsAfterFinished", kind="Job"),
    remedy="Remove or raise the field where a finished Job or its logs must stay, as under a GitOps tool.",
    docs="https://kep.k8s.io/592",
    seconds=10,
)
def test_job_ttl(namespace, observed):
    """A finished Job MUST be deleted once its ttlSecondsAfterFinished are over. A twin without them stays."""
    control, subject = (
        workload("Job", spec, script="true")(namespace, name)
        for name, spec in (("twin", {}), ("a", {"ttlSecondsAfterFinished": 4}))
    )
    namespace.create(control)
    namespace.wait_condition("Job", "twin", "Complete", judged=False)
    began = time.monotonic()
    if namespace.try_create(subject).dropped("spec.ttlSecondsAfterFinished"):
        namespace.wait_condition("Job", "a", "Complete", judged=False)
        return observed.absent("the field is dropped, and the Job stays")
    # Seen unfinished, so it can't have finished before this moment, less the second to which its time is rounded.
    unfinished = began

    def look():
        nonlocal unfinished
        asked, job = time.monotonic(), namespace.find("Job", "a")
        unfinished = asked if job and not has_condition(job, "Complete") else unfinished
        return job

    namespace.until("the Job to be deleted", look, lambda job: not job)
    assert time.monotonic() - unfinished >= 3, "it went before its time"
    namespace.until(
        "its completion's event", lambda: [one for one in namespace.events("a") if one["reason"] == "Completed"]
    )
    assert namespace.find("Job", "twin")
    observed.affected(subject, control=control)
    return observed.present()
