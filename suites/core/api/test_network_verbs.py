import pytest

from ..verbs import take_the_verbs

DOCS = "https://kubernetes.io/docs/reference/kubernetes-api/service-resources/"
# Names, as kube-proxy would write rules for an address.
BALANCED = [{"loadBalancer": {"ingress": [{"hostname": f"{step}.kubematrix.test"}]}} for step in ("put", "patched")]
# No Service leads to these endpoints, so nothing is ever sent there.
ADDRESS, CHANGED, NO_ADDRESS = "198.18.243.3", "198.18.243.7", "198.18.243"


def check_address(namespace, kind, field, fields):
    bad, good = (
        namespace.try_create({"kind": kind, "metadata": {"name": "address"}, **fields(address)}, dry_run=True)
        for address in (NO_ADDRESS, ADDRESS)
    )
    assert bad.refused(field), f"an endpoint whose address is no IP should be refused in {kind}, but: {bad}"
    assert good.ok, f"the same with an IP should be accepted, but: {good}"


@pytest.mark.behaviour("core/network-verbs", uses="watches", docs=DOCS, seconds=2)
def test_network_verbs(cluster, namespace, observed):
    """Service, EndpointSlice and Ingress MUST take the verbs, with the status of a load balancer.

    An endpoint whose address is no IP is refused.
    """
    spec = {"ports": [{"port": 4141}]}
    # Newer releases take that status only from this type, and its class keeps any provider from making a balancer.
    if cluster.version.at_least("1.22"):
        spec |= {"type": "LoadBalancer", "loadBalancerClass": "kubematrix.test/none"}
        spec |= {"allocateLoadBalancerNodePorts": False}
    service, change = {"kind": "Service", "spec": spec}, {"spec": {"sessionAffinity": "ClientIP"}}
    take_the_verbs(cluster, namespace, service, change=change, statuses=BALANCED, collection=False)

    def endpoints(address):
        return {"addressType": "IPv4", "endpoints": [{"addresses": [address]}], "ports": [{"port": 4141}]}

    take_the_verbs(cluster, namespace, {"kind": "EndpointSlice", **endpoints(ADDRESS)}, change=endpoints(CHANGED))
    check_address(namespace, "EndpointSlice", "endpoints", endpoints)

    def ingress(name):
        """Of a class that no controller serves."""
        spec = {"rules": [{"host": f"{name}.kubematrix.test"}]}
        if namespace.api_version("Ingress").endswith("/v1"):
            return {"kind": "Ingress", "spec": spec | {"ingressClassName": namespace.name}}
        return {"kind": "Ingress", "metadata": {"annotations": {"kubernetes.io/ingress.class": "none"}}, "spec": spec}

    change = {"spec": {"rules": [{"host": f"{namespace.name}.kubematrix.test"}]}}
    take_the_verbs(cluster, namespace, ingress, change=change, statuses=BALANCED)
    return observed.present()


@pytest.mark.behaviour("core/network-verbs-endpoints", uses="watches", docs=DOCS, seconds=1)
def test_endpoints_verbs(cluster, namespace, observed):
    """Endpoints MUST take the verbs, and refuse an address that is no IP.

    They have a row of their own, as an existing cluster's deprecated APIs are not called without permission.
    """

    def subsets(address):
        return {"subsets": [{"addresses": [{"ip": address}], "ports": [{"port": 4141}]}]}

    take_the_verbs(cluster, namespace, {"kind": "Endpoints", **subsets(ADDRESS)}, change=subsets(CHANGED))
    check_address(namespace, "Endpoints", "subsets", subsets)
    return observed.present()


@pytest.mark.behaviour("core/network-verbs-service-collection", default="1.23", uses="watches", docs=DOCS, seconds=1)
def test_service_collection(cluster, namespace, observed):
    """Services MUST be deleted as a collection, by their label."""
    reply = namespace.api.request("DELETE", namespace.path("Service"), params={"labelSelector": "kubematrix.test/none"})
    if reply.status == 405:
        return observed.absent("the method is not allowed")
    take_the_verbs(cluster, namespace, {"kind": "Service", "spec": {"ports": [{"port": 4242}]}})
    return observed.present()
