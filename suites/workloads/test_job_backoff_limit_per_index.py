import pytest

from kubematrix.testing import dig

from .jobs import end_pod, has_ended, running_pods, try_create_job, wait_for_end


@pytest.mark.behaviour(
    "workloads/job-backoff-limit-per-index",
    gate="JobBackoffLimitPerIndex",
    alpha="1.28",
    default="1.29",
    stable="1.33",
    needs=["controllers", "node"],
    follows="control-plane",
    docs=[
        "https://kubernetes.io/docs/concepts/workloads/controllers/job/#backoff-limit-per-index",
        "https://kep.k8s.io/3850",
    ],
    seconds=24,
)
def test_job_backoff_limit_per_index(namespace, observed):
    """With backoffLimitPerIndex, an index that uses up its retries MUST fail alone, while the others run to their end.

    Some vendors list it under 1.33, where it became stable. It has been on by default since 1.29.
    """
    trial = try_create_job(namespace, dry_run=True, backoffLimitPerIndex=0)
    trial.require()
    if trial.dropped("spec.backoffLimitPerIndex"):
        try_create_job(namespace, backoffLimitPerIndex=0, backoffLimit=0).require()
        end_pod(namespace, running_pods(namespace)[1], 1)
        assert wait_for_end(namespace)[1:] == ("Failed", "BackoffLimitExceeded")
        return observed.absent("the field was dropped, and one pod's failure ended the whole Job")

    def retried():
        assert not dig(namespace.get("Job", "job"), "status.failedIndexes"), "the index was given up without a retry"
        return {pod["metadata"]["name"] for pod in namespace.list("Pod")} - {first, second}

    try_create_job(namespace, backoffLimitPerIndex=1).require()
    first, second = running_pods(namespace)
    end_pod(namespace, second, 1)
    (retry,) = namespace.until("index 1 to be tried again", retried)
    namespace.wait_ready(retry)
    end_pod(namespace, retry, 1)
    job = namespace.wait("Job", "job", lambda job: dig(job, "status.failedIndexes") == "1", "to give up on index 1")
    assert not has_ended(job), "the Job ended with its first failed index"

    end_pod(namespace, first, 0)
    job, *end = wait_for_end(namespace)
    assert end == ["Failed", "FailedIndexes"]
    assert (job["status"]["completedIndexes"], job["status"]["failedIndexes"]) == ("0", "1")
    assert len(namespace.list("Pod")) == 3, "the failed index was tried a third time"
    return observed.present()
