import pytest

from kubematrix.testing import condition, dig, has_condition

from .jobs import end_pod, running_pods, wait_for_end
from .reported import wait_status

IGNORES_SIGTERM = "until [ -s /tmp/status ]; do sleep 0.2; done; sleep 0.5"


@pytest.mark.behaviour(
    "workloads/job-ends-after-pods",
    default="1.31",
    needs=["controllers", "node"],
    follows="control-plane",
    breaking=True,
    remedy="Watch FailureTarget and SuccessCriteriaMet to learn a Job's fate before its pods' grace periods are over.",
    docs=[
        "https://kubernetes.io/docs/concepts/workloads/controllers/job/#terminal-job-conditions",
        "https://kep.k8s.io/4368",
    ],
    seconds=12,
)
def test_job_ends_after_pods(namespace, observed):
    """A Job past its deadline MUST get FailureTarget at once, and Failed only when its pods have stopped.

    Likewise a Job that succeeds has SuccessCriteriaMet before Complete.
    """
    stubborn = namespace.pod("job", IGNORES_SIGTERM, terminationGracePeriodSeconds=600)
    namespace.create("job.yaml", name="job", pod=stubborn)
    (pod,) = running_pods(namespace, 1)
    try:
        namespace.patch("Job", "job", {"spec": {"activeDeadlineSeconds": 1}})
        doomed = namespace.wait("Job", "job", lambda job: dig(job, "status.conditions"), "to pass its deadline")
        namespace.wait("Pod", pod, lambda one: dig(one, "metadata.deletionTimestamp"), "to be deleted")
        assert namespace.exec(pod, "true").ok
        if has_condition(doomed, "Failed") and not condition(doomed, "FailureTarget"):
            return observed.absent("it has failed while its pod still runs")
        assert condition(doomed, "FailureTarget")["reason"] == "DeadlineExceeded"
        waiting = wait_status(namespace, "Job", "job", terminating=1)
        assert not has_condition(waiting, "Failed"), "the Job failed while its pod still ran"
        end_pod(namespace, pod, 0)
        assert wait_for_end(namespace)[1:] == ("Failed", "DeadlineExceeded")
    finally:
        namespace.try_delete("Pod", pod, grace_seconds=0)

    namespace.create("job.yaml", name="good", pod=namespace.pod("good", "true"))
    conditions = namespace.wait_condition("Job", "good", "Complete")["status"]["conditions"]
    assert [one["type"] for one in conditions] == ["SuccessCriteriaMet", "Complete"]
    return observed.present()
