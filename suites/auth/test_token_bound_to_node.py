import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .accounts import reference_to, request_token, status_with, token_of, wait_refused


@pytest.mark.behaviour(
    "auth/token-bound-to-node",
    gate="ServiceAccountTokenNodeBinding",
    also_gates="ServiceAccountTokenNodeBindingValidation",
    alpha="1.29",
    default="1.31",
    stable="1.33",
    needs="cluster-changes",
    docs="https://kep.k8s.io/4193",
    seconds=14,
)
def test_token_bound_to_node(cluster, namespace, observed):
    """A token that is bound to a Node MUST work until that Node is deleted, and no longer."""
    with fake_nodes(cluster, namespace, 2) as nodes:
        staying, going = (reference_to(cluster.get("Node", name)) for name in nodes.names)
        reply = request_token(namespace, boundObjectRef=staying)
        if reply.status == 400 and "cannot bind token" in reply.message:
            return observed.absent("a token can't be bound to a Node")
        control, token = reply.require()["status"]["token"], token_of(namespace, boundObjectRef=going)
        assert status_with(cluster, token) == 200
        nodes.remove(going["name"])
        wait_refused(cluster, token)
        assert status_with(cluster, control) == 200, "the other node's token is refused too"
    return observed.present()
