import pytest

from kubematrix.testing import dig

from .containers import status_of, wait_pod

REASONS = {0: "Completed", 1: "Error"}
PHASES = {
    ("Never", 0): "Succeeded",
    ("Never", 1): "Failed",
    ("OnFailure", 0): "Succeeded",
    ("OnFailure", 1): "Running",
    ("Always", 0): "Running",
    ("Always", 1): "Running",
}


@pytest.mark.behaviour(
    "core/restart-policy",
    needs="node",
    docs="https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#restart-policy",
    seconds=10,
)
def test_restart_policy(namespace, observed):
    """A container that exits MUST be restarted as its pod's policy says, with the matching phase, count and reason.

    Exits of 0 and 1 are tried under each policy. A pod that keeps failing can be deleted.
    """
    names = {(policy, code): f"{policy.lower()}-{code}" for policy, code in PHASES}
    for (policy, code), name in names.items():
        namespace.create(namespace.pod(name, f"exit {code}", restartPolicy=policy))

    def decided(pod):
        status = status_of(pod)
        restarted = status.get("restartCount") and dig(status, "lastState.terminated.containerID")
        return restarted or dig(pod, "status.phase") in ("Succeeded", "Failed")

    def judge(case, pod):
        (policy, code), status = case, status_of(pod)
        restarts = PHASES[case] == "Running"
        end = dig(status, "lastState.terminated" if restarts else "state.terminated", {})
        expected = {"phase": PHASES[case], "restarted": restarts, "exitCode": code, "reason": REASONS[code]}
        seen = {"phase": dig(pod, "status.phase"), "restarted": bool(status.get("restartCount"))}
        seen |= {field: end.get(field) for field in ("exitCode", "reason")}
        assert seen == expected, f"an exit of {code} under {policy} should give {expected}, but gave {seen}"

    for case, name in names.items():
        judge(case, wait_pod(namespace, name, decided, "to end or be restarted"))
    for case, name in names.items():
        if PHASES[case] == "Running":
            namespace.delete("Pod", name)
        else:  # again, now that the others have been restarted
            judge(case, namespace.get("Pod", name))
    namespace.wait_gone("Pod", names["Always", 1], seconds=60)
    return observed.present()
