import pytest

from .kubeadm import DETAILS, run_phases
from .kubeadm_cluster import NODE, OWN_CONTROL_PLANE, SYSTEM, control_plane

SECRETS = f"{SYSTEM}/secrets"


@pytest.mark.behaviour(
    "components/kubeadm-super-admin",
    default="1.29",
    docs=[DETAILS, "https://kep.k8s.io/4214"],
    breaking=True,
    remedy="Use super-admin.conf for what must bypass RBAC, or work before kubeadm init has made its binding.",
    **OWN_CONTROL_PLANE,
)
def test_kubeadm_super_admin(cluster, observed, tmp_path):
    """kubeadm's admin.conf MUST have its rights only by a ClusterRoleBinding, while super-admin.conf needs none."""
    with control_plane(cluster, tmp_path) as (host, _):
        admin = host.client("admin.conf")
        before = admin.get(SECRETS)
        if before.ok and not (tmp_path / "etc/kubernetes/super-admin.conf").exists():
            return observed.absent("there is only admin.conf, which needs no binding")
        assert before.status == 403 and "kubernetes-admin" in before.message, before
        assert host.client("super-admin.conf").get(SECRETS).ok

        # Any phase that uses the API first binds the group.
        run_phases(cluster, tmp_path, "upload-config kubeadm", node=NODE)
        cluster.until("admin.conf to list Secrets", lambda: admin.get(SECRETS).ok)
        binding = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/kubeadm:cluster-admins"
        admin.request("DELETE", binding).require()
        cluster.until("admin.conf to be refused again", lambda: admin.get(SECRETS).status == 403)
    return observed.present()
