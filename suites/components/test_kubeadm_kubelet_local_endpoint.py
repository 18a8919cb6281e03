import pytest

from .kubeadm import NOWHERE, PROGRAMS_ONLY, read, run_phases

SHARED = "192.0.2.9:8443"


@pytest.mark.behaviour(
    "components/kubeadm-kubelet-local-endpoint",
    default="1.33",
    docs="https://kep.k8s.io/4471",
    breaking=True,
    stable="1.35",
    remedy="Choose the server of kubelet.conf with --apiserver-advertise-address, not --control-plane-endpoint.",
    seconds=3,
    **PROGRAMS_ONLY,
)
def test_kubeadm_kubelet_local_endpoint(cluster, observed, tmp_path):
    """kubeadm MUST point a control plane's kubelet at its own API server, and admin.conf at the shared endpoint."""
    phases = ["certs ca", "kubeconfig kubelet", "kubeconfig admin"]
    run_phases(cluster, tmp_path, *phases, endpoint=NOWHERE | {"bindPort": 7443}, controlPlaneEndpoint=SHARED)
    kubelet, admin = (
        read(tmp_path, f"etc/kubernetes/{name}.conf")["clusters"][0]["cluster"]["server"]
        for name in ("kubelet", "admin")
    )
    assert admin == f"https://{SHARED}"
    if kubelet == admin:
        return observed.absent("both have the shared endpoint")
    assert kubelet == f"https://{NOWHERE['advertiseAddress']}:7443"
    return observed.present()
