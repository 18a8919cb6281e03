import pytest

from ..samples import workload


@pytest.mark.behaviour(
    "workloads/job-indexed",
    gate="IndexedJob",
    alpha="1.21",
    default="1.22",
    stable="1.24",
    needs=["controllers", "node"],
    follows="control-plane",
    docs="https://kep.k8s.io/2214",
    seconds=6,
)
def test_job_indexed(namespace, observed):
    """Each pod of an Indexed Job MUST find an index of its own in JOB_COMPLETION_INDEX."""
    spec = {"completionMode": "Indexed", "completions": 2, "parallelism": 2}
    namespace.create(workload("Job", spec, script="echo $JOB_COMPLETION_INDEX")(namespace, "a"))
    job = namespace.wait_condition("Job", "a", "Complete", judged=False)
    printed = sorted(namespace.logs(one["metadata"]["name"]).strip() for one in namespace.list("Pod"))
    if printed == ["", ""] and "completionMode" not in job["spec"]:
        return observed.absent("the mode is dropped, and the variable unset")
    assert printed == ["0", "1"] and job["status"]["completedIndexes"] in ("0,1", "0-1")
    return observed.present()
