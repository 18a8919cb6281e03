import pytest

from kubematrix.testing import dig

from .containers import assert_same_containers, seconds_between, status_of, wait_pod

DEADLINE = 6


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
    for name in ("limited", "twin"):
        namespace.create(namespace.pod(name, restartPolicy="Always"))
    running, twin = namespace.wait_ready("limited"), namespace.wait_ready("twin")
    namespace.patch("Pod", "limited", {"spec": {"activeDeadlineSeconds": DEADLINE}})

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
        lasted = seconds_between(running["status"]["startTime"], finished)
        assert lasted >= DEADLINE, f"the pod should have had {DEADLINE} s, but was stopped after {lasted:g}"
    assert_same_containers(twin, namespace.get("Pod", "twin"))
    return observed.present()
