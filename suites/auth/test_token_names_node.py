import pytest

from kubematrix.testing import dig

from ..samples import NO_NODE
from .accounts import claims_of, reference_to, token_of, user_of
from .nodes import pod_on

EXTRA = "authentication.kubernetes.io/node-name"


@pytest.mark.behaviour(
    "auth/token-names-node",
    gate="ServiceAccountTokenPodNodeInfo",
    alpha="1.29",
    default="1.30",
    stable="1.32",
    docs="https://kep.k8s.io/4193",
)
def test_token_names_node(cluster, namespace, observed):
    """A token that is bound to a pod MUST name that pod's node, in its claims and in its user's extra information."""
    node = namespace.name
    placed, waiting = (
        token_of(namespace, boundObjectRef=reference_to(pod))
        for pod in (pod_on(namespace, node), namespace.create(namespace.pod("b", nodeSelector=NO_NODE)))
    )
    claims = claims_of(placed)["kubernetes.io"]
    assert dig(claims, "pod.name") == "a"
    if "node" not in claims:
        return observed.absent("the token names the pod alone")
    assert claims["node"]["name"] == node
    assert user_of(cluster, placed)["extra"].get(EXTRA) == [node]
    assert EXTRA not in user_of(cluster, waiting)["extra"]
    return observed.present()
