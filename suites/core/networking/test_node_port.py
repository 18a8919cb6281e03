import pytest

from ..workloads.pods import on_nodes
from .backends import DOCS, FORWARDED, MOST_NODES, node_address, service, start
from .probes import NOTHING, expect, get


@pytest.mark.behaviour(
    "core/node-port",
    needs=["controllers", "multi-node"],
    uses=(*FORWARDED, "cross-node-network"),
    docs=f"{DOCS}service/#type-nodeport",
    seconds=7,
)
def test_node_port(cluster, namespace, observed):
    """A NodePort Service MUST answer on its ClusterIP and at every node's address, until it is deleted.

    Up to ten nodes are asked. One has the backend, and another the client.
    """
    nodes = cluster.nodes()[:MOST_NODES]
    near, far = (on_nodes(node["metadata"]["name"]) for node in nodes[:2])
    spec = namespace.create(service("web", "web", type="NodePort"))["spec"]
    web, _ = start(namespace, namespace.web_pod("web", labels={"app": "web"}, **far), namespace.pod("client", **near))
    places = [(node_address(node, spec["clusterIP"]), spec["ports"][0]["nodePort"]) for node in nodes]

    answers = (get(*place, "web") for place in [(spec["clusterIP"], 80), *places])
    expect(namespace, "client", "the Service to answer on its address and on each node", *answers, rounds=3)
    namespace.delete("Service", "web")
    silences = (get(*place, NOTHING) for place in places)
    expect(namespace, "client", "the deleted Service's node port to close", *silences, get(web.address, 8080, "web"))
    return observed.present()
