import pytest

from .evictions import EMPTY_SELECTOR, budget, is_evicted, pods_counted, running_pod, wait_counted


@pytest.mark.behaviour(
    "workloads/pdb-empty-selector-eviction",
    default="1.29",
    backported=("1.27.7", "1.28.3"),
    needs="controllers",
    breaking=True,
    affects=EMPTY_SELECTOR,
    harm="differs",
    remedy="Name the pods in a policy/v1 budget with an empty selector: it guarded none, and can now block drains.",
    docs="https://github.com/kubernetes/kubernetes/pull/119732",
    unverified="No patch with the backport has run, and the last patches of 1.25 and 1.26 may have it too.",
    seconds=3,
)
def test_pdb_empty_selector_eviction(cluster, namespace, observed):
    """A spent PodDisruptionBudget with an empty selector MUST hold back the eviction of a pod in its namespace."""
    control, subject = budget("a"), budget("all", selector={})
    running_pod(cluster, namespace, "a")
    namespace.create(control)
    wait_counted(namespace, "a", healthy=1)
    assert not is_evicted(namespace, "a")
    namespace.delete("PodDisruptionBudget", "a")

    counted = pods_counted(namespace, subject)
    if is_evicted(namespace, "a"):
        return observed.absent("the pod is evicted" + (", though the budget counts it" if counted else ""))
    namespace.patch("PodDisruptionBudget", "all", {"spec": {"minAvailable": 0}})
    namespace.wait("PodDisruptionBudget", "all", lambda one: one["status"]["disruptionsAllowed"], "to allow one")
    assert is_evicted(namespace, "a")
    observed.affected(subject, control=control)
    return observed.present()
