from functools import partial

import pytest

from kubematrix.testing import dig

from .reported import held

CODES = {"clean": 0, "unclean": 1}


@pytest.mark.behaviour(
    "workloads/deleted-pod-terminal-phase",
    default="1.27",
    needs="node",
    follows="node",
    breaking=True,
    remedy="Skip pods with a deletionTimestamp in controllers and alerts that count Failed or Succeeded ones.",
    docs="https://kep.k8s.io/3329",
    seconds=8,
)
def test_deleted_pod_terminal_phase(namespace, observed):
    """A deleted pod MUST end as Succeeded or Failed by its container's exit code, even with restartPolicy Always."""
    for name, code in CODES.items():
        script = f"trap 'exit {code}' TERM; echo armed; sleep 86400 & wait"
        namespace.create(namespace.pod(name, script, restartPolicy="Always", terminationGracePeriodSeconds=120))

    def last_phase(name):
        # The kubelet's last act is to delete the pod with no grace.
        gone = namespace.wait("Pod", name, lambda one: dig(one, "metadata.deletionGracePeriodSeconds") == 0, "to stop")
        return gone["status"]["phase"]

    with held(namespace, *CODES):
        for name in CODES:
            namespace.wait_ready(name)
            namespace.until("its trap", partial(namespace.logs, name), judged=False)
            namespace.delete("Pod", name)
        phases = [last_phase(name) for name in CODES]
    if set(phases) <= {"Running", "Pending"}:
        return observed.absent(f"they are left as {' and '.join(phases)}")
    assert phases == ["Succeeded", "Failed"]
    return observed.present()
