import pytest

from .accounts import claims_of, reference_to, request_token
from .nodes import as_node, pod_on, require_node_restriction

NAMED, OTHER = "named.kubematrix.test", "other.kubematrix.test"


@pytest.mark.behaviour(
    "auth/node-token-audience",
    gate="ServiceAccountNodeAudienceRestriction",
    alpha="1.32",
    default="1.33",
    backported=("1.32.0",),
    withdrawn=("1.32.2",),
    needs="cluster-changes",
    breaking=True,
    remedy="Where a node's agent asks for pod tokens with an audience that no volume of the pod names, grant the node "
    "the verb request-serviceaccounts-token-audience on that audience.",
    docs="https://kep.k8s.io/4412",
)
def test_node_token_audience(cluster, namespace, observed):
    """A node MUST get a pod's token only for an audience that one of the pod's volumes names."""
    node = namespace.name
    require_node_restriction(cluster, node)
    volume = {"name": "a", "projected": {"sources": [{"serviceAccountToken": {"path": "a", "audience": NAMED}}]}}
    pod = reference_to(pod_on(namespace, node, volumes=[volume]))

    def ask(audience):
        return request_token(namespace, headers=as_node(node), boundObjectRef=pod, audiences=[audience])

    # The authorizer and the admission plugin learn of the pod by a watch.
    named = cluster.until("the node to get the volume's token", lambda: ask(NAMED), lambda reply: reply.ok)
    assert claims_of(named.body["status"]["token"])["aud"] == [NAMED]
    if (reply := ask(OTHER)).ok:
        return observed.absent("the node gets a token for any audience")
    assert reply.status == 403 and f'audience "{OTHER}"' in reply.message, reply
    return observed.present()
