import pytest

from kubematrix.testing import condition

POLICY = {"rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [42]}}]}


@pytest.mark.behaviour(
    "workloads/job-pod-failure-policy",
    gate="JobPodFailurePolicy",
    alpha="1.25",
    default="1.26",
    stable="1.31",
    needs=["controllers", "node"],
    follows="control-plane",
    docs="https://kep.k8s.io/3329",
    seconds=18,
)
def test_job_pod_failure_policy(namespace, observed):
    """A FailJob rule MUST end the Job at the first pod that exits with its code, and leave other codes their retry."""

    def create(name, code):
        spec = {"podFailurePolicy": POLICY, "backoffLimit": 1}
        return namespace.try_create("job.yaml", name=name, pod=namespace.pod(name, f"exit {code}"), spec=spec)

    def pods(job):
        return len(namespace.list("Pod", labels={"job-name": job}))

    reply = create("fatal", 42)
    reply.require()
    if reply.dropped("spec.podFailurePolicy"):
        namespace.until("a second pod", lambda: pods("fatal") > 1)
        return observed.absent("the policy is dropped, and a second pod is made")
    create("control", 41).require()
    failed = namespace.wait_condition("Job", "fatal", "Failed")
    assert condition(failed, "Failed")["reason"] == "PodFailurePolicy"
    namespace.until("a second pod after another code", lambda: pods("control") > 1)
    assert pods("fatal") == 1
    return observed.present()
