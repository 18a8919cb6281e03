import pytest

from .reported import survivor_of_scale_down

# Ages are ranked by the power of two of their nanoseconds. One rank reaches from 2,199 s to 4,398 s.
OLD, ALMOST_AS_OLD, YOUNG = 3600, 2600, 1300


@pytest.mark.behaviour(
    "workloads/logarithmic-scale-down",
    gate="LogarithmicScaleDown",
    alpha="1.21",
    default="1.22",
    stable="1.31",
    needs="controllers",
    breaking=True,
    remedy="Set controller.kubernetes.io/pod-deletion-cost where it matters that the newest pod goes first.",
    docs="https://kep.k8s.io/2185",
    seconds=3,
)
def test_logarithmic_scale_down(cluster, namespace, observed):
    """Of pods whose ages share a power of two, a shrinking ReplicaSet MUST delete the lower UID, and not the newer."""
    assert survivor_of_scale_down(cluster, namespace, "apart", (OLD, YOUNG)) == 0
    assert survivor_of_scale_down(cluster, namespace, "agreeing", (ALMOST_AS_OLD, OLD)) == 1
    if survivor_of_scale_down(cluster, namespace, "close", (OLD, ALMOST_AS_OLD)) == 0:
        return observed.absent("the pod that became ready later goes")
    return observed.present()
