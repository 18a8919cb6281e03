import pytest

from .evictions import budget, is_evicted, running_pod, wait_counted


@pytest.mark.behaviour(
    "workloads/pdb-unhealthy-pod-eviction",
    gate="PDBUnhealthyPodEvictionPolicy",
    alpha="1.26",
    default="1.27",
    stable="1.31",
    needs="controllers",
    docs="https://kep.k8s.io/3017",
    seconds=3,
)
def test_pdb_unhealthy_pod_eviction(cluster, namespace, observed):
    """With the policy AlwaysAllow, a spent budget MUST let an unready pod be evicted, and still not a ready one."""

    def evicts(name, ready, **policy):
        running_pod(cluster, namespace, name, ready=ready)
        namespace.create(budget(name, **policy))
        wait_counted(namespace, name, healthy=int(ready))
        return is_evicted(namespace, name)

    assert not evicts("control", ready=False)
    assert not evicts("ready", ready=True, unhealthyPodEvictionPolicy="AlwaysAllow")
    if not evicts("unready", ready=False, unhealthyPodEvictionPolicy="AlwaysAllow"):
        assert "unhealthyPodEvictionPolicy" not in namespace.get("PodDisruptionBudget", "unready")["spec"]
        return observed.absent("the policy is dropped, and the eviction refused")
    return observed.present()
