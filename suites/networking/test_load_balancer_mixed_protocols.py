import pytest

from kubematrix.parts.kube_proxy import own_proxy

from .balancers import DOCS, balancer
from .forwarding import OWN_PROXY, PORTS, UDP_PORTS, point, wait_for


@pytest.mark.behaviour(
    "networking/load-balancer-mixed-protocols",
    gate="MixedProtocolLBService",
    alpha="1.20",
    default="1.24",
    stable="1.26",
    needs=["cluster-changes"],
    wants_node=True,
    follows="control-plane",
    docs=[f"{DOCS}#load-balancers-with-mixed-protocol-types", "https://kep.k8s.io/1435"],
    seconds=5,
)
def test_load_balancer_mixed_protocols(cluster, namespace, observed):
    """A LoadBalancer Service MUST take a TCP and a UDP port together, and kube-proxy MUST forward both node ports.

    Whether a cloud's balancer can carry both is the cloud's matter.
    """
    reply = namespace.try_create(balancer("mixed", ports=PORTS + UDP_PORTS))
    if reply.refused("spec.ports", "protocol"):
        namespace.create(balancer("alike", ports=[*PORTS, {"name": "more", "port": 81}]))
        return observed.absent("it is refused, though two TCP ports are accepted")
    tcp, udp = (port["nodePort"] for port in reply.require()["spec"]["ports"])

    observed.present_so_far(*OWN_PROXY["needs"])
    with own_proxy(cluster) as proxy:
        point(namespace, proxy, reply.body)
        wait_for(namespace, proxy, "first", proxy.address, tcp)
        wait_for(namespace, proxy, "first", proxy.address, udp, udp=True)
    return observed.present()
