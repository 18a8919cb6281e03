import pytest

from ...workloads.evictions import budget, is_evicted
from .pods import GATED, RUNS_PODS, WATCHED, having, wait_status, watch_pods

KIND = "PodDisruptionBudget"


@pytest.mark.behaviour(
    "core/disruption-budget",
    **RUNS_PODS,
    uses=WATCHED,
    docs="https://kubernetes.io/docs/concepts/workloads/pods/disruptions/#pod-disruption-budgets",
    seconds=6,
)
def test_disruption_budget(namespace, observed):
    """A PodDisruptionBudget MUST count its healthy pods, and refuse an eviction with 429 while it allows none."""

    def wait_counts(healthy, desired, allowed, **more):
        counts = {"currentHealthy": healthy, "desiredHealthy": desired, "disruptionsAllowed": allowed}
        wait_status(namespace, KIND, "guarded", **counts, **more)

    with watch_pods(namespace) as pods:
        for name, options in {"first": {}, "second": {}, "unready": GATED}.items():
            namespace.create(namespace.pod(name, labels={"app": "guarded"}, **options))
        namespace.create(budget("guarded", minAvailable=2))
        pods.wait("3 running pods", lambda state: len(having(state, phase="Running")) == 3)
        wait_counts(healthy=2, desired=2, allowed=0, expectedPods=3)
        assert not is_evicted(namespace, "first"), "a pod was evicted, though its budget allows no disruption"

        namespace.patch(KIND, "guarded", {"spec": {"minAvailable": 1}})
        wait_counts(healthy=2, desired=1, allowed=1, expectedPods=3)
        assert is_evicted(namespace, "first"), "an eviction was refused, though the budget allows one disruption"
        wait_counts(healthy=1, desired=1, allowed=0)
        assert not is_evicted(namespace, "second"), "a second pod was evicted, though the budget allowed one disruption"
        pods.wait("the evicted pod to be gone", lambda state: not having(state, name="first"))
    return observed.present()
