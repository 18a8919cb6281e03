import pytest

from ..samples import NO_NODE, workload


@pytest.mark.behaviour(
    "workloads/statefulset-start-ordinal",
    gate="StatefulSetStartOrdinal",
    alpha="1.26",
    default="1.27",
    stable="1.31",
    needs="controllers",
    docs="https://kep.k8s.io/3335",
)
def test_statefulset_start_ordinal(namespace, observed):
    """A StatefulSet's pods MUST be numbered from its ordinals.start."""
    spec = {"serviceName": "a", "replicas": 2, "podManagementPolicy": "Parallel", "ordinals": {"start": 5}}
    namespace.create(workload("StatefulSet", spec, nodeSelector=NO_NODE)(namespace, "a"))
    pods = namespace.until("both pods", lambda: namespace.list("Pod"), lambda pods: len(pods) == 2)
    if (names := [one["metadata"]["name"] for one in pods]) == ["a-0", "a-1"]:
        return observed.absent("they are numbered from 0")
    assert names == ["a-5", "a-6"]
    return observed.present()
