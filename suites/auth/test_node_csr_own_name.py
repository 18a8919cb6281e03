import pytest

from .certificates import REQUESTS, signing_request
from .nodes import as_node, require_node_restriction

SIGNERS = {"kubernetes.io/kubelet-serving": "server auth", "kubernetes.io/kube-apiserver-client-kubelet": "client auth"}


@pytest.mark.behaviour(
    "auth/node-csr-own-name",
    default="1.31",
    covers="AllowInsecureKubeletCertificateSigningRequests",
    needs="cluster-changes",
    breaking=True,
    remedy="Have each agent ask for a kubelet certificate under the name of the node whose credentials it uses, or "
    "turn on AllowInsecureKubeletCertificateSigningRequests for now.",
    docs="https://kubernetes.io/docs/reference/access-authn-authz/admission-controllers/#noderestriction",
)
def test_node_csr_own_name(cluster, namespace, observed):
    """A node MUST be able to ask for a kubelet's certificate only under its own name."""
    node = namespace.name
    require_node_restriction(cluster, node)

    def ask(name, signer):
        request = signing_request(f"CN=system:node:{name},O=system:nodes", signer, SIGNERS[signer])
        path, params = cluster.path(REQUESTS), {"dryRun": "All"}
        return cluster.api.request("POST", path, request, params=params, headers=as_node(node))

    for signer in SIGNERS:
        ask(node, signer).require()
    replies = [ask(f"{node}-other", signer) for signer in SIGNERS]
    if all(reply.ok for reply in replies):
        return observed.absent("it may ask under another node's name")
    assert all(reply.status == 403 and "can only create a node CSR" in reply.message for reply in replies), replies
    return observed.present()
