import pytest

from kubematrix.parts.fake_nodes import HOSTNAME, fake_nodes
from kubematrix.testing import dig

from .slices import DOCS, wait_for_endpoint


@pytest.mark.behaviour(
    "networking/endpoint-slices-node-name",
    gate="EndpointSliceNodeName",
    alpha="1.20",
    default="1.21",
    stable="1.21",
    needs=["controllers", "cluster-changes"],
    docs=[f"{DOCS}#topology", "https://kep.k8s.io/752"],
    seconds=3,
)
def test_endpoint_slices_node_name(cluster, namespace, observed):
    """A pod's endpoint in an EndpointSlice MUST name its node in nodeName."""
    with fake_nodes(cluster, namespace) as nodes:
        node, endpoint = nodes.names[0], wait_for_endpoint(namespace, nodes)
    if not endpoint:
        return observed.absent("the Service has no slice")
    if "nodeName" not in endpoint and dig(endpoint, "topology", {}).get(HOSTNAME) == node:
        return observed.absent("the node is only in topology")
    assert endpoint["nodeName"] == node
    return observed.present()
