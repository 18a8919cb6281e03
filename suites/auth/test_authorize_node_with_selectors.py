from functools import partial

import pytest

from .reviews import NODE, list_as_node


@pytest.mark.behaviour(
    "auth/authorize-node-with-selectors",
    gate="AuthorizeNodeWithSelectors",
    also_gates="AuthorizeWithSelectors",
    alpha="1.31",
    default="1.32",
    stable="1.34",
    docs=["https://kubernetes.io/docs/reference/access-authn-authz/node/", "https://kep.k8s.io/4601"],
    breaking=True,
    remedy="Have agents that use a node's credentials list with a field selector on their node, or give them a "
    "service account.",
    seconds=1,
)
def test_authorize_node_with_selectors(cluster, observed):
    """A node MUST be able to list only its own pods and its own Node, and no longer all of them.

    It breaks agents that list everything with a kubelet's credentials. Vendors list it under 1.34, as stable.
    """
    status = partial(list_as_node, cluster)
    assert [status("pods", f"spec.nodeName={NODE}"), status("nodes", f"metadata.name={NODE}")] == [200, 200]
    others = [status("pods"), status("nodes"), status("pods", "spec.nodeName=another")]
    if others == [200] * 3:
        return observed.absent("a node may list every pod and every node")
    assert others == [403] * 3
    return observed.present()
