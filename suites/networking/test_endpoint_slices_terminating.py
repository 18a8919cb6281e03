import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .slices import DOCS, endpoints_in, slices_of, wait_for_endpoint


@pytest.mark.behaviour(
    "networking/endpoint-slices-terminating",
    gate="EndpointSliceTerminatingCondition",
    alpha="1.20",
    default="1.22",
    stable="1.26",
    needs=["controllers", "cluster-changes"],
    docs=[f"{DOCS}#conditions", "https://kep.k8s.io/1672"],
    breaking=True,
    remedy="Have every reader of EndpointSlices check conditions.ready, or it routes to pods that are shutting down.",
    seconds=3,
)
def test_endpoint_slices_terminating(cluster, namespace, observed):
    """A ready pod that is being deleted MUST stay in its EndpointSlice, as serving and terminating but not ready."""

    def conditions():
        return [endpoint["conditions"] for endpoint in endpoints_in(slices_of(namespace, "web"))]

    with fake_nodes(cluster, namespace) as nodes:
        if not (endpoint := wait_for_endpoint(namespace, nodes, terminationGracePeriodSeconds=600)):
            return observed.absent("the Service has no slice")
        before = endpoint["conditions"]
        namespace.delete("Pod", "web")
        after = namespace.until("the slices to change", conditions, lambda seen: seen != [before])
        assert namespace.find("Pod", "web"), "the pod went before its grace period was over"

    if (before, after) == ({"ready": True}, []):
        return observed.absent("the endpoint had only the condition ready, and was removed")
    assert before == {"ready": True, "serving": True, "terminating": False}
    assert after == [{"ready": False, "serving": True, "terminating": True}]
    return observed.present()
