import ipaddress

import pytest

from kubematrix.testing import condition, dig, has_condition

from .service_ranges import ignores_ranges

# Reserved for benchmarks (RFC 2544), so that no real network uses it.
RANGE = ipaddress.ip_network("198.18.240.0/28")


@pytest.mark.behaviour(
    "networking/service-cidr",
    gate="MultiCIDRServiceAllocator",
    alpha="1.29",
    default="1.33",
    stable="1.33",
    needs=["controllers", "node", "cluster-changes"],
    follows="control-plane",
    docs=["https://kubernetes.io/docs/tasks/network/extend-service-ip-ranges/", "https://kep.k8s.io/1880"],
    seconds=5,
)
def test_service_cidr(cluster, namespace, observed):
    """A Service address outside the ranges MUST be refused until a ServiceCIDR covers it, and then carry traffic.

    A range that is deleted while in use stays, as Terminating.
    The gate came in 1.27 with IPAddress objects alone; ServiceCIDR followed in 1.29.
    """
    address = str(RANGE[5])

    def create_service():
        return namespace.try_create("service.yaml", name="web", cluster_ip=address)

    outside = create_service()
    assert outside.refused("spec.clusterIP") or outside.refused("spec.clusterIPs"), outside
    if not cluster.serves("ServiceCIDR"):
        assert "not in the valid range" in outside.message
        assert cluster.api.get("/apis/networking.k8s.io/v1/servicecidrs").status == 404
        return observed.absent("the address is refused, and there is no ServiceCIDR to cover it")
    if ignores_ranges(cluster):
        assert "not in the valid range" in outside.message
        return observed.absent("ServiceCIDR is served, but the old allocator refuses the address")

    namespace.create(namespace.web_pod("web", labels={"app": "web"}))
    namespace.create(namespace.pod("client"))
    cluster.create("service-cidr.yaml", name=namespace.name, cidr=str(RANGE))
    cluster.wait("ServiceCIDR", namespace.name, lambda found: has_condition(found, "Ready"), "to be ready")
    # The API server learns of the new range through a watch of its own.
    created = namespace.until("the address to be allocated", create_service, lambda reply: reply.ok, seconds=30)
    assert created.body["spec"]["clusterIP"] == address
    parent = dig(cluster.get("IPAddress", address), "spec.parentRef")
    assert (parent["resource"], parent["namespace"], parent["name"]) == ("services", namespace.name, "web")

    namespace.wait_ready("client")
    namespace.until(
        f"an answer from {address}",
        lambda: namespace.fetch("client", f"http://{address}/").stdout,
        lambda text: text == "web\n",
    )
    # Until the range is gone, the next Service of any test could be given an address from it.
    cluster.delete("ServiceCIDR", namespace.name)
    cluster.wait(
        "ServiceCIDR",
        namespace.name,
        lambda found: condition(found, "Ready").get("reason") == "Terminating",
        "to be held for the address in use",
    )
    namespace.delete("Service", "web")
    return observed.present()
