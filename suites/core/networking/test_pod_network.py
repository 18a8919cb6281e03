import pytest

from ..workloads.pods import node_names, on_nodes
from .backends import LARGE_BYTES, MOST_NODES, counting_pod, start, udp_port
from .probes import NOTHING, expect, get, send, size

CLOSED_PORT = 8099


@pytest.mark.behaviour(
    "core/pod-network",
    needs=["multi-node"],
    uses=("pod-network", "cross-node-network", "scheduler", "kubelet-api"),
    docs="https://kubernetes.io/docs/concepts/services-networking/#the-kubernetes-network-model",
    seconds=12,
)
def test_pod_network(cluster, namespace, observed):
    """A pod, and a pod on the host's network, MUST reach a pod on each node by its address, over TCP and UDP.

    Up to ten nodes take part. A large page must arrive whole, which a wrong MTU prevents. The witness for UDP is the
    receiving socket's own count. The second client is not `restricted`.
    """
    nodes = node_names(cluster, MOST_NODES)
    servers = [counting_pod(namespace, f"web-{number}", **on_nodes(node)) for number, node in enumerate(nodes)]
    _, *backends = start(namespace, namespace.pod("client", **on_nodes(nodes[0])), *servers)
    ports = {backend: udp_port(namespace, backend.name) for backend in backends}

    def reach(client, *targets):
        over_tcp = (get(one.address, 8080, one.name) for one in targets)
        large = (size(one.address, 8080, "large", LARGE_BYTES) for one in targets)
        over_udp = (send(one.address, ports[one], one.name, among=backends) for one in targets)
        where = [one.node for one in targets]
        expect(namespace, client, f"the pod {client} to reach the pods on {where}", *over_tcp, *large, *over_udp)

    reach("client", *backends)
    last = backends[-1]
    reach(last.name, *backends[:-1])
    expect(
        namespace,
        "client",
        "a port without a listener to give nothing",
        get(last.address, CLOSED_PORT, NOTHING),
        send(last.address, CLOSED_PORT, NOTHING, among=backends),
        get(last.address, 8080, last.name),
    )
    # It comes last, so that a policy which refuses it hides no fault of the rest.
    start(namespace, namespace.pod("on-host", hostNetwork=True, **on_nodes(nodes[0])))
    reach("on-host", *backends)
    return observed.present()
