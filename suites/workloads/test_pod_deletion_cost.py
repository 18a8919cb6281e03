import pytest

from kubematrix.testing import PodsWith

from ..samples import pod, send
from .reported import survivor_of_scale_down

COST = "controller.kubernetes.io/pod-deletion-cost"
# It lets the numbers from 2,147,483,648 to 2,999,999,999 pass, though they are refused too.
NO_INT32 = r"(?!(0|-0\d*|-?[1-9]\d{0,8}|-?[12]\d{9})$).*"


@pytest.mark.behaviour(
    "workloads/pod-deletion-cost",
    gate="PodDeletionCost",
    alpha="1.21",
    default="1.22",
    needs="controllers",
    breaking=True,
    affects=PodsWith(f'metadata.annotations."{COST}"', NO_INT32),
    harm="refused",
    remedy=f"Make {COST} a 32-bit integer: pods with any other value are refused.",
    docs="https://kep.k8s.io/2255",
    seconds=3,
)
def test_pod_deletion_cost(cluster, namespace, observed):
    """A shrinking ReplicaSet MUST delete the pod with the lower deletion cost, even if it has been ready far longer.

    A cost that is no integer is refused.
    """
    (control, valid), (subject, invalid) = (
        send(namespace, pod({"annotations": {COST: cost}}), "a") for cost in ("-17", "abc")
    )
    valid.require()
    ages, cheap, dear = (9000, 60), {COST: "9"}, {COST: "10"}
    assert survivor_of_scale_down(cluster, namespace, "control", ages, (dear, cheap)) == 0
    survivor = survivor_of_scale_down(cluster, namespace, "subject", ages, (cheap, dear))
    if survivor == 0 and invalid.ok:
        return observed.absent("the newer pod goes, and any cost is accepted")
    assert survivor == 1, "the pod with the higher cost was deleted"
    assert invalid.refused("metadata.annotations", "32bit integer"), invalid
    observed.affected(subject, control=control)
    return observed.present()
