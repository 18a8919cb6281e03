import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .placement import NEEDS, node_of, wait_turned_down

LABEL = "kubematrix.test/colour"


@pytest.mark.behaviour(
    "core/node-selector",
    needs=NEEDS,
    uses=("scheduler",),
    docs="https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#nodeselector",
    seconds=3,
)
def test_node_selector(cluster, namespace, observed):
    """A pod MUST be bound to the one node that has its selector's label, and be unschedulable while none has.

    The waiting pod is bound to another node as soon as that gets its label.
    """
    with fake_nodes(cluster, namespace) as nodes:
        (plain,) = nodes.names
        coloured = {colour: nodes.add(labels={LABEL: colour}) for colour in ("red", "green")}
        namespace.create(nodes.pod("blue", nodeSelector={LABEL: "blue"}))
        wait_turned_down(namespace, "blue", "didn't match")

        # Several for one node, where spreading would part them.
        wanted = {f"{colour}-{number}": colour for number, colour in enumerate(["red", "red", "red", "green"])}
        for name, colour in wanted.items():
            namespace.create(nodes.pod(name, nodeSelector={LABEL: colour}))
        for name, colour in wanted.items():
            chosen = node_of(namespace, name)
            assert chosen == coloured[colour], f"the pod {name} should be on {coloured[colour]}, but is on {chosen}"

        wait_turned_down(namespace, "blue", "didn't match")
        cluster.patch("Node", plain, {"metadata": {"labels": {LABEL: "blue"}}})
        chosen = node_of(namespace, "blue")
        assert chosen == plain, f"the waiting pod should be bound to the newly labelled {plain}, but is on {chosen}"
    return observed.present()
