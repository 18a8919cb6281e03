from ipaddress import ip_address

import pytest

from kubematrix.parts.cloud_provider import cloud_provider
from kubematrix.parts.fake_nodes import fake_nodes, taint_keys

from .ranges import wait_for_range

NO_ROUTE = {"type": "NetworkUnavailable", "status": "True", "reason": "NoRouteCreated"}
TAINT = "node.kubernetes.io/network-unavailable"


@pytest.mark.behaviour(
    "cloud/pod-cidr-routes",
    needs=["controllers", "node", "multi-node", "cluster-changes", "machines"],
    follows="control-plane",
    docs=[
        "https://kubernetes.io/docs/concepts/architecture/cloud-controller/#route-controller",
        "https://kep.k8s.io/2392",
    ],
    seconds=8,
)
def test_pod_cidr_routes(cluster, namespace, observed):
    """A node MUST take no pod until its route is reported, and one route to each podCIDR MUST connect the nodes' pods.

    Our stand-in reports the route, and the back end carries the packets: nothing is claimed about a vendor's route
    controller. Kubernetes' part is the taint that follows the NetworkUnavailable condition, and each node's range.
    """
    with fake_nodes(cluster, namespace) as nodes:
        (new,) = nodes.names
        cluster.patch("Node", new, {"status": {"conditions": [NO_ROUTE]}}, subresource="status", style="strategic")
        cluster.wait("Node", new, lambda node: TAINT in taint_keys(node), "to be tainted")
        nodes.wait_for_scheduler(new)
        namespace.create(nodes.pod("waits"))
        nodes.wait_unschedulable("waits")

        with cloud_provider(cluster, namespace, instances=[new]):
            cluster.wait("Node", new, lambda node: TAINT not in taint_keys(node), "to lose the taint")
        nodes.wait_for_scheduler(new)
        namespace.create(nodes.pod("later"))
        nodes.wait_bound("later")

    hosts = [node["metadata"]["name"] for node in cluster.nodes()[:2]]
    for number, host in enumerate(hosts):
        namespace.create(namespace.web_pod(f"web-{number}", nodeName=host))
    addresses = [namespace.wait_ready(f"web-{number}")["status"]["podIP"] for number in range(2)]
    for host, address in zip(hosts, addresses, strict=True):
        assert ip_address(address) in wait_for_range(cluster, host)
    url = f"http://{addresses[1]}:8080/"
    namespace.until("an answer from the other node", lambda: namespace.fetch("web-0", url).stdout == "web-1\n")
    return observed.present()
