import re

import pytest

from .accounts import new_account, token_of
from .kubelets import ask_kubelet
from .roles import allow, rule


@pytest.mark.behaviour(
    "auth/kubelet-fine-grained",
    gate="KubeletFineGrainedAuthz",
    alpha="1.32",
    default="1.33",
    stable="1.36",
    needs=["node", "machines", "cluster-changes"],
    follows="node",
    docs="https://kep.k8s.io/2862",
)
def test_kubelet_fine_grained(cluster, namespace, observed):
    """The right to get nodes/pods MUST open a kubelet's /pods, and not its /configz. nodes/proxy still opens both."""
    node = cluster.nodes()[0]
    port = node["status"]["daemonEndpoints"]["kubeletEndpoint"]["Port"]

    def pods_and_config(account):
        allow(cluster, new_account(namespace, account), rule("", f"nodes/{account}", "get"))
        token, replies = token_of(namespace, account), []
        for path in ("/pods", "/configz"):
            with cluster.machine(node["metadata"]["name"]).socket() as connection:
                connection.connect(("127.0.0.1", port))
                status, text = ask_kubelet(connection, path, token=token)
            observed.note(f"with nodes/{account}: GET {path} -> {status}", text[:200])
            replies.append((status, text))
        return replies

    assert [status for status, _ in pods_and_config("proxy")] == [200, 200]
    (status, text), config = pods_and_config("pods")
    assert config[0] == 403, config
    if status == 403 and re.search(r"subresource=proxy|subresource\(s\)=\[proxy\]", text):
        return observed.absent("/pods takes nodes/proxy")
    assert status == 200 and '"kind":"PodList"' in text, text[:200]
    return observed.present()
