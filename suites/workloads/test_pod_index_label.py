import pytest

from ..samples import NO_NODE, workload


@pytest.mark.behaviour(
    "workloads/pod-index-label",
    gate="PodIndexLabel",
    default="1.28",
    stable="1.32",
    needs="controllers",
    docs="https://kep.k8s.io/4017",
)
def test_pod_index_label(namespace, observed):
    """A StatefulSet's pod MUST be found by a label with its ordinal."""
    spec = {"serviceName": "a", "replicas": 2, "podManagementPolicy": "Parallel"}
    namespace.create(workload("StatefulSet", spec, nodeSelector=NO_NODE)(namespace, "a"))
    namespace.until("both pods", lambda: len(namespace.list("Pod")) == 2)
    if not (found := namespace.list("Pod", labels={"apps.kubernetes.io/pod-index": "1"})):
        assert "apps.kubernetes.io/pod-index" not in namespace.get("Pod", "a-1")["metadata"]["labels"]
        return observed.absent("there is no such label")
    assert [one["metadata"]["name"] for one in found] == ["a-1"]
    return observed.present()
