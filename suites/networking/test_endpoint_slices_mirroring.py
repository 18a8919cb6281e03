import pytest

from kubematrix.testing import dig

from .slices import NOWHERE, OTHER_NOWHERE, addresses_in, slices_of

MIRROR = "endpointslicemirroring-controller.k8s.io"


@pytest.mark.behaviour(
    "networking/endpoint-slices-mirroring",
    gate="EndpointSlice",
    default="1.19",
    stable="1.21",
    needs=["controllers"],
    uses=("endpoint-controllers",),
    tags="core",
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/endpoint-slices/#endpointslice-mirroring",
        "https://kep.k8s.io/752",
    ],
)
def test_endpoint_slices_mirroring(cluster, namespace, observed):
    """The Endpoints of a Service without a selector MUST be mirrored to a slice, through each change and deletion."""

    def mirrored():
        return addresses_in(slices_of(namespace, "manual", MIRROR))

    namespace.create("networking/selectorless-service.yaml", name="manual")
    namespace.create("networking/endpoints.yaml", name="manual", address=NOWHERE)
    if not cluster.find("ClusterRole", "system:controller:endpointslicemirroring-controller"):
        # The control is the same round trip, by the controller that turns Services into Endpoints.
        namespace.create("service.yaml", name="control")
        namespace.wait("Endpoints", "control", judged=False)
        namespace.patch("Service", "control", {"metadata": {"labels": {"round": "2"}}})
        namespace.wait("Endpoints", "control", lambda found: dig(found, "metadata.labels.round"), judged=False)
        namespace.delete("Service", "control")
        namespace.wait_gone("Endpoints", "control", judged=False)
        if not mirrored():
            return observed.absent(
                "there is no role for such a controller, and no slice, though controllers are at work"
            )

    namespace.until("the mirrored slice", mirrored, lambda seen: seen == [NOWHERE])
    change = [{"op": "replace", "path": "/subsets/0/addresses/0/ip", "value": OTHER_NOWHERE}]
    namespace.patch("Endpoints", "manual", change, style="json")
    namespace.until("the slice to follow the change", mirrored, lambda seen: seen == [OTHER_NOWHERE])
    namespace.delete("Endpoints", "manual")
    namespace.until("the slice to follow the deletion", mirrored, lambda seen: not seen)
    return observed.present()
