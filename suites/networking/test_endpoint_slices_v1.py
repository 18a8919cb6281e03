import pytest

from .slices import NOWHERE, addresses_in, slices_path

V1, BETA = "discovery.k8s.io/v1", "discovery.k8s.io/v1beta1"


@pytest.mark.behaviour(
    "networking/endpoint-slices-v1",
    default="1.21",
    stable="1.21",
    docs=["https://kubernetes.io/docs/concepts/services-networking/endpoint-slices/", "https://kep.k8s.io/752"],
)
def test_endpoint_slices_v1(namespace, observed):
    """EndpointSlices MUST be written and read in discovery.k8s.io/v1."""
    if namespace.api.get(slices_path(namespace, V1)).status == 404:
        namespace.create("networking/endpoint-slice.yaml", api_version=BETA, name="web", address=NOWHERE)
        return observed.absent("v1 is not served, though v1beta1 is")

    namespace.create("networking/endpoint-slice.yaml", api_version=V1, name="web", address=NOWHERE)
    assert addresses_in(namespace.list(f"{V1}/EndpointSlice")) == [NOWHERE]
    return observed.present()
