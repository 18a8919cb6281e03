import pytest

from .proxying import UNMIRRORED, observe_source_of_backends
from .traffic import connect, refusals_on


@pytest.mark.behaviour(
    "networking/endpoint-slices-proxying",
    gate="EndpointSliceProxying",
    also_gates="EndpointSlice",
    alpha="1.18",
    default="1.19",
    stable="1.22",
    needs=["node"],
    follows="node",
    docs=["https://kubernetes.io/docs/concepts/services-networking/endpoint-slices/", "https://kep.k8s.io/752"],
    breaking=True,
    affects=UNMIRRORED,
    harm="differs",
    remedy="Write EndpointSlices for Services without a selector, or let their Endpoints be mirrored.",
    seconds=7,
)
def test_endpoint_slices_proxying(cluster, namespace, observed):
    """kube-proxy MUST route by EndpointSlices, and no longer by Endpoints that are not mirrored.

    What vendors call "on by default" took three steps: the API in 1.17, the controller in 1.18, kube-proxy in 1.19.
    """
    namespace.start(namespace.pod("client"))
    observe_source_of_backends(namespace, observed, lambda address: connect(namespace, address, refusals_on(cluster)))
