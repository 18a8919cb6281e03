import pytest


@pytest.mark.behaviour(
    "node/kube-proxy-version-cleared",
    gate="DisableNodeKubeProxyVersion",
    alpha="1.29",
    default="1.33",
    backported="1.31.0",
    withdrawn="1.31.1",
    needs="node",
    follows="node",
    breaking=True,
    remedy="Read kube-proxy's image in inventories, and not the Node's kubeProxyVersion.",
    docs="https://kep.k8s.io/4004",
)
def test_kube_proxy_version_cleared(cluster, observed):
    """The kubelet MUST NOT report a version for kube-proxy, which it can't know."""
    info = cluster.nodes()[0]["status"]["nodeInfo"]
    assert info["kubeletVersion"].startswith("v1.")
    if info.get("kubeProxyVersion") == info["kubeletVersion"]:
        return observed.absent("it reports its own")
    assert not info.get("kubeProxyVersion")
    return observed.present()
