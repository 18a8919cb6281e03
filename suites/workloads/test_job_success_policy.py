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
    policy = {"rules": [{"succeededIndexes": "1"}]}
    reply = try_create_job(namespace, completions=3, parallelism=3, successPolicy=policy)
    reply.require()
    early, leader, follower = running_pods(namespace, 3)

    def succeed(pod, count):
        end_pod(namespace, pod, 0)
        job = namespace.wait("Job", "job", lambda job: dig(job, "status.succeeded") == count, f"to count {count}")
        assert not (has_ended(job) or has_condition(job, "SuccessCriteriaMet")), f"the Job took {pod} for its success"

    succeed(early, 1)
    if reply.dropped("spec.successPolicy"):
        succeed(leader, 2)
        end_pod(namespace, follower, 0)
        job, end, _ = wait_for_end(namespace)
        assert (end, job["status"]["succeeded"]) == ("Complete", 3)
        return observed.absent("the field was dropped, and the Job waited for all its pods")

    end_pod(namespace, leader, 0)
    job, *end = wait_for_end(namespace)
    assert end == ["Complete", "SuccessPolicy"]
    assert has_condition(job, "SuccessCriteriaMet")
    namespace.wait_gone("Pod", follower)
    return observed.present()
