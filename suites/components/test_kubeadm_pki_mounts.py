import pytest

from kubematrix.testing import Field, ObjectsWith

from .kubeadm import DETAILS, PROGRAMS_ONLY, extra_arguments, host_mounts, run_phases

TRUSTED = {"/etc/pki/ca-trust", "/etc/pki/tls/certs"}
OWN = "/etc/pki/company"
SECTIONS = {"apiServer": ("apiserver", "oidc-ca-file"), "controllerManager": ("controller-manager", "root-ca-file")}


@pytest.mark.behaviour(
    "components/kubeadm-pki-mounts",
    default="1.31",
    docs=DETAILS,
    breaking=True,
    affects=[
        ObjectsWith(
            f"{section}.extraArgs",
            r'.*"/etc/pki/(?!ca-trust/|tls/certs/).*',
            kind="ClusterConfiguration",
            unless=Field(f"{section}.extraVolumes[].mountPath", "/etc/pki.*"),
        )
        for section in SECTIONS
    ],
    harm="stops",
    remedy="Add extraVolumes for the other files under /etc/pki that flags name.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_pki_mounts(cluster, observed, tmp_path):
    """Of /etc/pki, kubeadm MUST mount only ca-trust and tls/certs into the API server and the controller manager."""
    for folder in (*TRUSTED, "/etc/pki/tls/private"):
        (tmp_path / folder.lstrip("/")).mkdir(parents=True)

    def mounts(section, **more):
        name, flag = SECTIONS[section]
        own = {"extraArgs": extra_arguments(cluster, (flag, f"{OWN}/ca.crt")), **more}
        settings = run_phases(cluster, tmp_path, f"control-plane {name}", **{section: own})
        return settings, {path for path in host_mounts(tmp_path, f"kube-{name}") if path.startswith("/etc/pki")}

    plain = {section: mounts(section) for section in SECTIONS}
    if all(mounted == {"/etc/pki"} for _, mounted in plain.values()):
        return observed.absent("it mounts the whole of /etc/pki")
    for section, (settings, mounted) in plain.items():
        assert mounted == TRUSTED
        control, mounted = mounts(section, extraVolumes=[{"name": "own", "hostPath": OWN, "mountPath": OWN}])
        assert mounted == {*TRUSTED, OWN}
        observed.affected(settings, control=control)
    return observed.present()
