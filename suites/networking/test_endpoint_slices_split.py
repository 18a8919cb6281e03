import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from .slices import addresses_in, slices_of

LIMIT = 100
# Reserved for documentation (RFC 5737). The Service is headless, so no node gets rules for them.
ADDRESSES = sorted(f"198.51.100.{number}" for number in range(1, LIMIT + 6))


@pytest.mark.behaviour(
    "networking/endpoint-slices-split",
    gate="EndpointSlice",
    alpha="1.17",
    default="1.18",
    stable="1.21",
    needs=["controllers", "cluster-changes"],
    docs=["https://kubernetes.io/docs/concepts/services-networking/endpoint-slices/", "https://kep.k8s.io/752"],
    seconds=8,
)
def test_endpoint_slices_split(cluster, namespace, observed):
    """A Service with 105 ready pods MUST have them all in its EndpointSlices, with at most 100 in any one."""
    # Made first, so that a slice controller has long given it a slice, if an empty one, when we look for any.
    namespace.create("service.yaml", name="many", cluster_ip="None")
    with fake_nodes(cluster, namespace) as nodes:
        pod = nodes.pod("pod", labels={"app": "ready"}, nodeName=nodes.names[0])
        with namespace.api.unrecorded():
            for number, address in enumerate(ADDRESSES):
                pod["metadata"]["name"] = f"pod-{number}"
                nodes.mark_ready(namespace.create(pod)["metadata"]["name"], address)
        # Selected only now, or each pod would cause an update.
        namespace.patch("Service", "many", {"spec": {"selector": {"app": "ready"}}})
        namespace.until(
            "the Endpoints to list every pod",
            lambda: len(dig(namespace.find("Endpoints", "many"), "subsets[0].addresses", [])),
            lambda count: count == len(ADDRESSES),
        )
        if not slices_of(namespace, "many"):
            return observed.absent("one Endpoints object lists every pod, and there is no slice")

        slices = namespace.until(
            "the slices to list every pod once",
            lambda: slices_of(namespace, "many"),
            lambda found: addresses_in(found) == ADDRESSES,
        )
    sizes = [len(addresses_in([found])) for found in slices]
    observed.note(f"the slices hold {sizes} endpoints")
    assert max(sizes) <= LIMIT
    return observed.present()
