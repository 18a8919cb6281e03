import pytest

from ..samples import NO_NODE, workload


@pytest.mark.behaviour(
    "workloads/job-suspend",
    gate="SuspendJob",
    alpha="1.21",
    default="1.22",
    stable="1.24",
    needs="controllers",
    docs="https://kep.k8s.io/2232",
    seconds=3,
)
def test_job_suspend(namespace, observed):
    """A suspended Job MUST have no pod until it is resumed."""
    if namespace.try_create(workload("Job", {"suspend": True}, nodeSelector=NO_NODE)(namespace, "a")).dropped(
        "spec.suspend"
    ):
        namespace.until("its pod", lambda: namespace.list("Pod"))
        return observed.absent("the field is dropped, and a pod is made")
    namespace.wait_condition("Job", "a", "Suspended")
    assert not namespace.list("Pod")
    namespace.patch("Job", "a", {"spec": {"suspend": False}})
    namespace.until("its pod", lambda: namespace.list("Pod"))
    return observed.present()
