import pytest

from kubematrix.testing import Field, ObjectsWith

from .kubeadm import DETAILS, PROGRAMS_ONLY, extra_arguments, host_mounts, run_phases

TRUSTED = {"/etc/pki/ca-trust", "/etc/pki/tls/certs"}
OWN = "/etc/pki/company"


@pytest.mark.behaviour(
    "components/kubeadm-pki-mounts",
    default="1.31",
    docs=DETAILS,
    breaking=True,
    affects=ObjectsWith(
        "apiServer.extraArgs",
        r'.*"/etc/pki/(?!ca-trust/|tls/certs/).*',
        kind="ClusterConfiguration",
        unless=Field("apiServer.extraVolumes[].mountPath", "/etc/pki.*"),
    ),
    harm="stops",
    remedy="Add extraVolumes for the other files under /etc/pki that flags name.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_pki_mounts(cluster, observed, tmp_path):
    """Of a host's /etc/pki, kubeadm MUST mount only ca-trust and tls/certs into the API server's pod."""
    for folder in (*TRUSTED, "/etc/pki/tls/private"):
        (tmp_path / folder.lstrip("/")).mkdir(parents=True)

    def mounts(file, **more):
        server = {"extraArgs": extra_arguments(cluster, ("oidc-ca-file", file)), **more}
        settings = run_phases(cluster, tmp_path, "control-plane apiserver", apiServer=server)
        return settings, {path for path in host_mounts(tmp_path, "kube-apiserver") if path.startswith("/etc/pki")}

    settings, mounted = mounts(f"{OWN}/ca.crt")
    if mounted == {"/etc/pki"}:
        return observed.absent("it mounts the whole of /etc/pki")
    assert mounted == TRUSTED
    control, mounted = mounts(f"{OWN}/ca.crt", extraVolumes=[{"name": "own", "hostPath": OWN, "mountPath": OWN}])
    assert mounted == {*TRUSTED, OWN}
    observed.affected(settings, control=control)
    return observed.present()
