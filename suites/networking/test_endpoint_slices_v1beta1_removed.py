import pytest

from kubematrix.testing import ApiVersion

from .slices import NOWHERE, addresses_in, slices_path


@pytest.mark.behaviour(
    "networking/endpoint-slices-v1beta1-removed",
    default="1.25",
    docs="https://kubernetes.io/docs/reference/using-api/deprecation-guide/#endpointslice-v125",
    breaking=True,
    affects=ApiVersion("discovery.k8s.io/v1beta1", ("EndpointSlice",)),
    remedy="Use discovery.k8s.io/v1, where topology gives way to nodeName and zone.",
)
def test_endpoint_slices_v1beta1_removed(namespace, observed):
    """discovery.k8s.io/v1beta1 MUST no longer serve EndpointSlices, while v1 does."""
    created = namespace.create("networking/endpoint-slice.yaml", name="web", address=NOWHERE)
    beta = namespace.api.get(slices_path(namespace, "discovery.k8s.io/v1beta1"))
    if beta.ok:
        assert addresses_in(beta.body["items"]) == [NOWHERE]
        return observed.absent("v1beta1 lists the slice")

    assert beta.status == 404, beta
    assert created["apiVersion"] == "discovery.k8s.io/v1"
    observed.affected(created | {"apiVersion": "discovery.k8s.io/v1beta1"}, control=created)
    return observed.present()
