import pytest

from kubematrix.testing import condition, dig

from .containers import assert_same_containers, seconds_between, status_of, wait_pod

MORE_SECONDS = 5


@pytest.mark.behaviour(
    "core/pod-deadline",
    needs="node",
    docs="https://kubernetes.io/docs/reference/kubernetes-api/workload-resources/pod-v1/#lifecycle",
    seconds=9,
)
def test_pod_deadline(namespace, observed):
    """A running pod that is given a short activeDeadlineSeconds MUST be stopped, and fail with DeadlineExceeded.

    Its twin without one keeps running.
    """
    for name in ("twin", "limited"):
        namespace.create(namespace.pod(name, restartPolicy="Always"))
    twin, running = namespace.wait_ready("twin"), namespace.wait_ready("limited")
    # It counts from the pod's start. Were it past already, a kubelet that stops the pod at once would be right.
    began = running["status"]["startTime"]
    deadline = int(seconds_between(began, condition(running, "Ready")["lastTransitionTime"])) + MORE_SECONDS
    namespace.patch("Pod", "limited", {"spec": {"activeDeadlineSeconds": deadline}})

    def stopped(pod):
        if dig(pod, "status.phase") != "Failed":
            return False
        if not dig(pod, "status.conditions"):  # an old kubelet drops them, and reports no more of the containers
            return any(event["reason"] == "Killing" for event in namespace.events("limited"))
        return not dig(status_of(pod), "state.running")

    failed = wait_pod(namespace, "limited", stopped, "to be stopped and fail at its deadline", seconds=45)
    reason = dig(failed, "status.reason")
    assert reason == "DeadlineExceeded", f"the pod should fail with DeadlineExceeded, but has the reason {reason}"
    if finished := dig(status_of(failed), "state.terminated.finishedAt"):
        lasted = seconds_between(began, finished)
        assert lasted >= deadline, f"the pod should have had {deadline} s, but was stopped after {lasted:g}"
    assert_same_containers(twin, namespace.get("Pod", "twin"))
    return observed.present()
