import re

import pytest

from kubematrix.parts.own_node import NEEDS, Exited, own_node
from kubematrix.testing import dig

from .addresses import EXTERNAL, add_ipv6_address, internal_addresses

ANNOTATION = "alpha.kubernetes.io/provided-node-ip"
IPV6 = "fd00:3705::7"


@pytest.mark.behaviour(
    "cloud/dual-stack-node-ips",
    gate="CloudDualStackNodeIPs",
    alpha="1.27",
    default="1.29",
    stable="1.30",
    needs=NEEDS,
    follows="node",
    docs="https://kep.k8s.io/3705",
    seconds=10,
)
def test_dual_stack_node_ips(cluster, namespace, observed):
    """With an external cloud provider, a kubelet MUST take a --node-ip of both families, and put both on its Node."""
    with own_node(cluster, namespace) as node:
        add_ipv6_address(node.machine, IPV6)
        both = f"{node.address},{IPV6}"
        try:
            registered = node.start(flags=EXTERNAL | {"node-ip": both})
        except Exited as exited:
            assert re.search("dual-stack (--node-ip .*)?not supported", exited.log), exited
            return observed.absent("the kubelet refuses to start")
    provided = dig(registered, "metadata.annotations", {}).get(ANNOTATION)
    if provided is None and internal_addresses(registered) == [node.address]:
        return observed.absent("the kubelet ignores a flag with two addresses")
    assert provided == both
    return observed.present()
