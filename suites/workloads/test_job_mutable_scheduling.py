import pytest

from kubematrix.testing import dig, has_condition

from ..samples import NO_NODE
from .jobs import try_patch_pods
from .reported import unscheduled, wait_pods

TOLERATION = {"key": "kubematrix/sample", "operator": "Exists"}


@pytest.mark.behaviour(
    "workloads/job-mutable-scheduling",
    gate="JobMutableNodeSchedulingDirectives",
    also_gates="SuspendJob",
    default="1.23",
    stable="1.27",
    needs="controllers",
    docs="https://kep.k8s.io/2926",
    seconds=3,
)
def test_job_mutable_scheduling(namespace, observed):
    """A suspended Job that never started MUST take a node selector and a toleration for its pods, and no new image."""
    namespace.create(unscheduled(namespace, "Job", "a", {"suspend": True}))
    namespace.wait("Job", "a", lambda job: has_condition(job, "Suspended") or dig(job, "status.active"), "to be seen")
    other_image = try_patch_pods(namespace, "a", containers=[{"name": "main", "image": "kubematrix.test/other"}])
    assert other_image.refused("spec.template", "immutable"), other_image
    moved = try_patch_pods(namespace, "a", nodeSelector=NO_NODE, tolerations=[TOLERATION])
    if moved.refused("spec.template", "immutable"):
        return observed.absent("the template is immutable")
    moved.require()
    namespace.patch("Job", "a", {"spec": {"suspend": False}})
    (pod,) = wait_pods(namespace, "a", 1)
    assert NO_NODE.items() <= pod["spec"]["nodeSelector"].items() and TOLERATION in pod["spec"]["tolerations"]
    return observed.present()
