import pytest

from kubematrix.testing import dig, has_condition

from ..samples import NO_NODE, workload


@pytest.mark.behaviour(
    "workloads/suspended-job-resources",
    gate="MutablePodResourcesForSuspendedJobs",
    alpha="1.35",
    default="1.36",
    needs="controllers",
    docs="https://kep.k8s.io/5440",
    seconds=3,
)
def test_suspended_job_resources(namespace, observed):
    """A suspended Job MUST take a new request for its pods, and a running one not."""

    def resize(cpu):
        containers = [{"name": "main", "resources": {"requests": {"cpu": cpu}}}]
        return namespace.try_patch(
            "Job", "a", {"spec": {"template": {"spec": {"containers": containers}}}}, style="strategic"
        )

    namespace.create(workload("Job", {"suspend": True}, nodeSelector=NO_NODE)(namespace, "a"))
    namespace.wait("Job", "a", lambda job: has_condition(job, "Suspended") or dig(job, "status.active"), "to be seen")
    if (reply := resize("17m")).refused("spec.template", "immutable"):
        return observed.absent("the template is immutable")
    reply.require()
    namespace.patch("Job", "a", {"spec": {"suspend": False}})
    (made,) = namespace.until("its pod", lambda: namespace.list("Pod"))
    assert dig(made, "spec.containers[0].resources.requests.cpu") == "17m"
    assert resize("18m").status == 422
    return observed.present()
