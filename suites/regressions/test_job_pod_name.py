import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .workloads import job


@pytest.mark.behaviour(
    "regressions/job-pod-name",
    needs=["controllers"],
    docs=pull(105676),
    known=KnownBug(
        versions="1.22.0..1.22.9",
        symptom="begins with 'plain--1-'",
        reason="The pods of every Job have the index -1 in their names.",
        link=pull(105676),
        measured="1.22.4",
    ),
)
def test_job_pod_name(namespace, observed):
    """The pod of a Job that is not indexed MUST be named after the Job, with no index."""
    namespace.create(job(namespace, "plain"))
    prefix = namespace.until("the Job's pod", lambda: namespace.list("Pod"))[0]["metadata"]["generateName"]
    assert prefix == "plain-", f"the pod's name begins with {prefix!r}"
    observed.present()
