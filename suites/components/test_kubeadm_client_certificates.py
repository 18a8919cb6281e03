import pytest

from .kubeadm import PROGRAMS_ONLY, groups_of, run_phases

CLIENTS = {
    "apiserver-kubelet-client": "apiserver-kubelet-client",
    "apiserver-etcd-client": "apiserver-etcd-client",
    "etcd-healthcheck-client": "etcd/healthcheck-client",
}


@pytest.mark.behaviour(
    "components/kubeadm-client-certificates",
    default="1.29",
    docs="https://kubernetes.io/docs/setup/best-practices/certificates/",
    breaking=True,
    remedy="Use super-admin.conf where apiserver-kubelet-client.crt served as a super user.",
    seconds=4,
    **PROGRAMS_ONLY,
)
def test_kubeadm_client_certificates(cluster, observed, tmp_path):
    """The client certificates that kubeadm makes for the kubelets and for etcd MUST NOT be in the group system:masters.

    The API server's for the kubelets is in kubeadm:cluster-admins, or in no group where it has a role of its own.
    """
    run_phases(cluster, tmp_path, "certs ca", "certs etcd-ca", *(f"certs {phase}" for phase in CLIENTS))
    folder = tmp_path / "etc/kubernetes/pki"
    groups = {phase: groups_of((folder / f"{file}.crt").read_bytes()) for phase, file in CLIENTS.items()}
    observed.note("the certificates' groups", groups)
    if all(found == ["system:masters"] for found in groups.values()):
        return observed.absent("all three are in system:masters")
    assert groups.pop("apiserver-kubelet-client") in (["kubeadm:cluster-admins"], [])
    assert not any(groups.values()), groups
    return observed.present()
