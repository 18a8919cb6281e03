import pytest

from kubematrix.testing import ObjectsWith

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
    seconds=6,
)
def test_job_ttl(namespace, observed):
    """A finished Job MUST be deleted once its ttlSecondsAfterFinished are over. A twin without them stays."""
    control, subject = (
        workload("Job", spec, script="true")(namespace, name)
        for name, spec in (("twin", {}), ("a", {"ttlSecondsAfterFinished": 0}))
    )
    namespace.create(control)
    namespace.wait_condition("Job", "twin", "Complete", judged=False)
    if namespace.try_create(subject).dropped("spec.ttlSecondsAfterFinished"):
        namespace.wait_condition("Job", "a", "Complete", judged=False)
        return observed.absent("the field is dropped, and the Job stays")
    namespace.wait_gone("Job", "a")
    assert any(
        one["reason"] == "Completed"
        for one in namespace.until("its events", lambda: namespace.events("a"), lambda events: len(events) > 1)
    )
    assert namespace.find("Job", "twin")
    observed.affected(subject, control=control)
    return observed.present()
