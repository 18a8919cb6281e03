import pytest

from kubematrix.testing import dig

from ...workloads.evictions import is_evicted
from ...workloads.jobs import has_ended
from .jobs import RUNS_ON, drops, job, wait_end
from .pods import DOCS, RUNS_PODS, WATCHED, having, watch_pods

FATAL_CODE = {"rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [42]}}]}
NO_DISRUPTION = {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]}]}
BOTH = {"rules": FATAL_CODE["rules"] + NO_DISRUPTION["rules"]}


@pytest.mark.behaviour(
    "core/job-failure-policy",
    gate="JobPodFailurePolicy",
    also_gates="PodDisruptionConditions",
    alpha="1.25",
    default="1.26",
    stable="1.31",
    **RUNS_PODS,
    uses=WATCHED,
    docs=f"{DOCS}job/#pod-failure-policy",
    seconds=18,
)
def test_job_failure_policy(namespace, observed):
    """A pod failure policy MUST end a Job at a fatal exit code, and keep an eviction from counting as a failure.

    Without the policy, the same code is tried again, and the same eviction ends the Job. A failure that matches neither
    rule counts as usual.
    """

    def evict(app):
        state = pods.wait(f"a running pod of the Job {app}", lambda state: having(state, app=app, ready=True))
        (pod,) = having(state, app=app, ready=True)
        assert is_evicted(namespace, pod.name), f"{pod.name} has no budget, but its eviction was refused"
        return pod

    fatal = job(namespace, "fatal", "exit 42", backoffLimit=1, podFailurePolicy=FATAL_CODE)
    if drops(namespace, fatal, "podFailurePolicy"):
        return observed.absent("the policy is dropped")
    with watch_pods(namespace) as pods:
        namespace.create(fatal)
        namespace.create(job(namespace, "retried", "exit 42", backoffLimit=1))
        namespace.create(job(namespace, "forgiven", RUNS_ON, backoffLimit=0, podFailurePolicy=NO_DISRUPTION))
        namespace.create(job(namespace, "counted", RUNS_ON, backoffLimit=0))
        namespace.create(job(namespace, "unmatched", "exit 41", backoffLimit=0, podFailurePolicy=BOTH))
        evicted = evict("forgiven")
        evict("counted")

        wait_end(namespace, "fatal", "Failed", "PodFailurePolicy")
        for name in ("counted", "unmatched"):
            wait_end(namespace, name, "Failed", "BackoffLimitExceeded")
        pods.wait(
            "the Job that ignores disruptions to replace its evicted pod",
            lambda state: not having(state, uid=evicted.uid) and having(state, app="forgiven", ready=True),
        )
        state = pods.wait("a retry without the policy", lambda state: len(having(state, app="retried")) == 2)
    assert len(having(state, app="fatal")) == 1, f"a fatal code must not be tried again: {having(state, app='fatal')}"
    forgiven = namespace.get("Job", "forgiven")
    assert not (has_ended(forgiven) or dig(forgiven, "status.failed")), f"the eviction counted: {forgiven['status']}"
    return observed.present()
