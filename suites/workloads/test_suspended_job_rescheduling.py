import pytest

from kubematrix.testing import dig

from ..samples import NO_NODE
from .jobs import try_patch_pods
from .reported import unscheduled, wait_pods, wait_status


@pytest.mark.behaviour(
    "workloads/suspended-job-rescheduling",
    gate="MutableSchedulingDirectivesForSuspendedJobs",
    alpha="1.35",
    default="1.36",
    needs="controllers",
    breaking=True,
    remedy="Read a suspended Job's conditions to learn whether it ever ran: its status.startTime is cleared.",
    docs="https://kep.k8s.io/5440",
    seconds=5,
)
def test_suspended_job_rescheduling(namespace, observed):
    """A Job that is suspended after its start MUST lose its startTime, and take a new node selector for its pods."""
    namespace.create(unscheduled(namespace, "Job", "a"))
    assert wait_status(namespace, "Job", "a", active=1)["status"]["startTime"]
    while_active = try_patch_pods(namespace, "a", nodeSelector=NO_NODE)
    assert while_active.refused("spec.template", "immutable"), while_active
    if namespace.try_patch("Job", "a", {"spec": {"suspend": True}}).dropped("spec.suspend"):
        return observed.absent("a Job can't be suspended yet")
    namespace.wait_condition("Job", "a", "Suspended")
    started = dig(wait_status(namespace, "Job", "a", active=0), "status.startTime")
    moved = try_patch_pods(namespace, "a", nodeSelector=NO_NODE)
    if started and moved.refused("spec.template", "immutable"):
        return observed.absent("it keeps its startTime, and the template is immutable")
    assert moved.ok and not started, moved
    namespace.patch("Job", "a", {"spec": {"suspend": False}})
    (pod,) = wait_pods(namespace, "a", 1)
    assert NO_NODE.items() <= pod["spec"]["nodeSelector"].items()
    return observed.present()
