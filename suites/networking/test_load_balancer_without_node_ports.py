import pytest

from kubematrix.testing import dig

from .balancers import DOCS, balancer


@pytest.mark.behaviour(
    "networking/load-balancer-without-node-ports",
    gate="ServiceLBNodePortControl",
    alpha="1.20",
    default="1.22",
    stable="1.24",
    needs=["cluster-changes"],
    docs=[f"{DOCS}#load-balancer-nodeport-allocation", "https://kep.k8s.io/1864"],
)
def test_load_balancer_without_node_ports(namespace, observed):
    """A LoadBalancer Service with allocateLoadBalancerNodePorts false MUST be given no node port."""
    assert dig(namespace.create(balancer("plain")), "spec.ports[0].nodePort"), "the control got no node port"
    reply = namespace.try_create(balancer("without", allocateLoadBalancerNodePorts=False))
    port = dig(reply.require(), "spec.ports[0].nodePort")
    if port and reply.dropped("spec.allocateLoadBalancerNodePorts"):
        return observed.absent("the field is dropped, and a node port is given")
    assert not port, f"it was given the node port {port}"
    return observed.present()
