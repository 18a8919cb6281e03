import pytest

from kubematrix.testing import condition

from .evictions import is_evicted, running_pod
from .reported import held


@pytest.mark.behaviour(
    "workloads/disruption-condition",
    gate="PodDisruptionConditions",
    alpha="1.25",
    default="1.26",
    stable="1.31",
    docs="https://kep.k8s.io/3329",
)
def test_disruption_condition(cluster, namespace, observed):
    """An evicted pod MUST get the condition DisruptionTarget, and one that is merely deleted MUST NOT."""
    names = "evicted", "deleted"
    for name in names:
        running_pod(cluster, namespace, name)
    with held(namespace, *names):
        assert is_evicted(namespace, "evicted")
        namespace.delete("Pod", "deleted")
        evicted, deleted = (condition(namespace.get("Pod", name), "DisruptionTarget") for name in names)
    assert not deleted
    if not evicted:
        return observed.absent("it terminates with no such condition")
    assert (evicted["status"], evicted["reason"]) == ("True", "EvictionByEvictionAPI")
    return observed.present()
