import pytest

from kubematrix.testing import dig, has_condition

from .jobs import end_pod, has_ended, running_pods, try_create_job, wait_for_end


@pytest.mark.behaviour(
    "workloads/job-success-policy",
    gate="JobSuccessPolicy",
    alpha="1.30",
    default="1.31",
    stable="1.33",
    needs=["controllers", "node"],
    follows="control-plane",
    docs=["https://kubernetes.io/docs/concepts/workloads/controllers/job/#success-policy", "https://kep.k8s.io/3998"],
    seconds=12,
)
def test_job_success_policy(namespace, observed):
    """A Job MUST complete, and stop its other pods, once the index that its successPolicy names has succeeded.

    Some vendors list it under 1.33, where it became stable. It has been on by default since 1.31.
    """
    reply = try_create_job(namespace, successPolicy={"rules": [{"succeededIndexes": "0"}]})
    reply.require()
    leader, follower = running_pods(namespace)
    end_pod(namespace, leader, 0)
    if reply.dropped("spec.successPolicy"):
        job = namespace.wait("Job", "job", lambda job: dig(job, "status.succeeded") == 1, "to count one success")
        assert not has_ended(job), "the Job ended with a pod still running"
        end_pod(namespace, follower, 0)
        job, end, _ = wait_for_end(namespace)
        assert (end, job["status"]["succeeded"]) == ("Complete", 2)
        return observed.absent("the field was dropped, and the Job waited for both pods")

    job, *end = wait_for_end(namespace)
    assert end == ["Complete", "SuccessPolicy"]
    assert has_condition(job, "SuccessCriteriaMet")
    namespace.wait_gone("Pod", follower)
    return observed.present()
