import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .kubeadm import mark_control_plane

NEW, OLD = "node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"


@pytest.mark.behaviour(
    "components/control-plane-label",
    default="1.20",
    needs=["controllers", "node"],
    follows="control-plane",
    docs=["https://kubernetes.io/docs/reference/labels-annotations-taints/", "https://kep.k8s.io/2067"],
    seconds=4,
)
def test_control_plane_label(cluster, namespace, observed, tmp_path):
    """kubeadm MUST label each control-plane Node with node-role.kubernetes.io/control-plane.

    kubeadm sets it, and not the core. Where kubeadm didn't build the cluster, the release's kubeadm runs its phase
    mark-control-plane on a Node without a kubelet. From 1.20 to 1.23 the deprecated `master` label is there too.
    """
    if cluster.offers("kubeadm"):
        servers = cluster.in_namespace("kube-system").until(
            "the API servers' pods",
            lambda: cluster.in_namespace("kube-system").list("Pod", labels={"component": "kube-apiserver"}),
        )
        nodes = [cluster.get("Node", pod["spec"]["nodeName"]) for pod in servers]
    else:
        cluster.require("binaries", "machines")
        with fake_nodes(cluster, namespace) as fakes:
            nodes = [mark_control_plane(cluster, tmp_path, fakes.names[0])]

    roles = [sorted({NEW, OLD} & set(node["metadata"]["labels"])) for node in nodes]
    observed.note("the roles of the control-plane Nodes", roles)
    if all(labels == [OLD] for labels in roles):
        return observed.absent("they have only the master label")
    assert all(NEW in labels for labels in roles), roles
    return observed.present()
