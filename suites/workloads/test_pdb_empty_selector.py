import pytest

from .evictions import EMPTY_SELECTOR, budget, pods_counted, running_pod, wait_counted


@pytest.mark.behaviour(
    "workloads/pdb-empty-selector",
    default="1.21",
    needs="controllers",
    breaking=True,
    affects=EMPTY_SELECTOR,
    harm="differs",
    remedy="Name the pods in a budget with an empty selector before moving it to policy/v1, where it selects them all.",
    docs="https://kep.k8s.io/85",
    seconds=3,
)
def test_pdb_empty_selector(cluster, namespace, observed):
    """The status of a PodDisruptionBudget with an empty selector MUST count every pod of its namespace.

    It is written in the version that the server prefers. In policy/v1beta1 an empty selector never selects a pod.
    Evictions came to heed such a budget only later: see workloads/pdb-empty-selector-eviction.
    """
    control, subject = budget("b"), budget("all", selector={"matchExpressions": []})
    for name in "ab":
        running_pod(cluster, namespace, name)
    namespace.create(control)
    wait_counted(namespace, "b", healthy=1)
    if (counted := pods_counted(namespace, subject)) == 0:
        return observed.absent("it counts no pod")
    assert counted == 2
    observed.affected(subject, namespace.get("PodDisruptionBudget", "all"), control=control)
    return observed.present()
