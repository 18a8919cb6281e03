import pytest

from .reported import name_of, report, unscheduled, wait_pods, wait_status


@pytest.mark.behaviour(
    "workloads/job-ready-pods",
    gate="JobReadyPods",
    alpha="1.23",
    default="1.24",
    stable="1.29",
    needs="controllers",
    docs="https://kep.k8s.io/2879",
    seconds=4,
)
def test_job_ready_pods(cluster, namespace, observed):
    """A Job's status.ready MUST count those of its active pods that are ready."""
    namespace.create(unscheduled(namespace, "Job", "a", {"parallelism": 3}))
    status = wait_status(namespace, "Job", "a", active=3)["status"]
    if "ready" not in status:
        return observed.absent("the status has no such count")
    assert status["ready"] == 0
    first, second, third = map(name_of, wait_pods(namespace, "a", 3))
    for pod in (first, second, third):
        report(cluster, namespace, pod)
    wait_status(namespace, "Job", "a", active=3, ready=3)
    report(cluster, namespace, second, ready=False)
    wait_status(namespace, "Job", "a", active=3, ready=2)
    return observed.present()
