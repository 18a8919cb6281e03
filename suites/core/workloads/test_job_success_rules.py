import pytest

from kubematrix.testing import dig, has_condition

from ...workloads.jobs import has_ended
from .jobs import RUNS_ON, drops, indexed, indexes, wait_end
from .pods import DOCS, RUNS_PODS, WATCHED, having, watch_pods

ENDS = "exit 0"
JOBS = {
    "all": ({"succeededIndexes": "0-1"}, [ENDS, ENDS], 1),
    "count": ({"succeededCount": 2}, [ENDS, RUNS_ON, ENDS], 2),
    "named": ({"succeededIndexes": "1"}, [RUNS_ON, ENDS], 2),
    "unmet": ({"succeededIndexes": "1"}, [ENDS, RUNS_ON], 2),
}
"""The rule, each index's script, and a parallelism under which the deciding index starts after any other has ended."""


@pytest.mark.behaviour(
    "core/job-success-rules",
    gate="JobSuccessPolicy",
    alpha="1.30",
    default="1.31",
    stable="1.33",
    **RUNS_PODS,
    uses=WATCHED,
    docs=f"{DOCS}job/#success-policy",
    seconds=14,
)
def test_job_success_rules(namespace, observed):
    """A success rule for all indexes, for a count or for named ones MUST bring SuccessCriteriaMet, and then Complete.

    The indexes that still run are stopped. A Job whose named index has not ended must stay active.
    """
    manifests = [
        indexed(namespace, name, scripts, parallelism=parallelism, successPolicy={"rules": [rule]})
        for name, (rule, scripts, parallelism) in JOBS.items()
    ]
    if drops(namespace, manifests[0], "successPolicy"):
        return observed.absent("the policy is dropped")
    for manifest in manifests:
        namespace.create(manifest)

    for name in ("all", "count", "named"):
        status = wait_end(namespace, name, "Complete", "SuccessPolicy")
        met = [one["type"] for one in status["conditions"] if one["status"] == "True"]
        assert met == ["SuccessCriteriaMet", "Complete"], f"the Job {name} must meet its criteria, then end: {met}"
        wanted = [index for index, script in enumerate(JOBS[name][1]) if script == ENDS]
        assert indexes(status, "completedIndexes") == wanted, f"the Job {name} must end after {wanted}: {status}"
    unmet = namespace.wait("Job", "unmet", lambda one: dig(one, "status.succeeded"), "to count index 0", seconds=60)
    assert not (has_ended(unmet) or has_condition(unmet, "SuccessCriteriaMet")), (
        f"a Job must stay active until its named index has ended, but has {unmet['status']}"
    )
    with watch_pods(namespace) as pods:
        pods.wait(
            "the pod of the unmet Job to be the only one that runs",
            lambda state: [(pod.app, pod.ready) for pod in having(state, ended=False)] == [("unmet", True)],
        )
    return observed.present()
