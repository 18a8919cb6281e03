import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from ..storage.volumes import claim_of, mounting_claim, wait_selected_node, waiting_class
from .placing import preferring


@pytest.mark.behaviour(
    "scheduling/nominated-node-while-binding",
    gate="NominatedNodeNameForExpectation",
    alpha="1.34",
    default="1.35",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    remedy="Don't take status.nominatedNodeName to mean preemption, and leave writing it to the scheduler.",
    docs="https://kep.k8s.io/5278",
    seconds=2,
)
def test_nominated_node_while_binding(cluster, namespace, observed):
    """While a pod waits for its volume to be provisioned, its nominatedNodeName MUST be the node that was chosen."""
    _, storage_class = waiting_class(cluster, namespace)
    namespace.create(claim_of(namespace, "data", storage_class))
    with fake_nodes(cluster, namespace, 2) as nodes:
        chosen = nodes.names[1]
        namespace.create(nodes.pod("waiting", **mounting_claim("data", affinity=preferring(chosen))))
        assert wait_selected_node(namespace, "data") == chosen
        nodes.wait_for_scheduler(chosen)
        pod = namespace.get("Pod", "waiting")
        namespace.delete("Pod", "waiting")
    assert not dig(pod, "spec.nodeName"), "the pod was bound without its volume"
    if not (nominated := dig(pod, "status.nominatedNodeName")):
        return observed.absent("only the claim names the node")
    assert nominated == chosen
    return observed.present()
