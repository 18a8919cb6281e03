import pytest

from kubematrix.testing import dig

from .backends import DOCS
from .endpoints import STABLE_SLICES, in_endpoints, in_slice


@pytest.mark.behaviour(
    "core/kubernetes-service-slices",
    gate="EndpointSlice",
    alpha="1.17",
    default="1.18",
    stable="1.21",
    docs=f"{DOCS}endpoint-slices/",
    seconds=1,
)
def test_kubernetes_service_slices(cluster, observed):
    """The EndpointSlices of default/kubernetes MUST have the addresses and ports of its Endpoints, and at least one."""
    default = cluster.in_namespace("default")

    def sliced():
        slices = default.list("EndpointSlice", labels={"kubernetes.io/service-name": "kubernetes"})
        return sorted({target for one in slices for target in in_slice(one).ready})

    def listed():
        found = default.find("Endpoints", "kubernetes")
        return sorted(in_endpoints(found).ready) if dig(found, "subsets") else []

    # The API server writes both in one step.
    if not cluster.serves(STABLE_SLICES) and listed() and not sliced():
        return observed.absent("it has Endpoints, and no slice")
    default.until("an address in the slices of default/kubernetes", sliced, seconds=45)
    default.until(
        "the slices and the Endpoints of default/kubernetes to agree",
        lambda: {"slices": sliced(), "Endpoints": listed()},
        lambda seen: seen["slices"] and seen["slices"] == seen["Endpoints"],
        seconds=45,
    )
    return observed.present()
