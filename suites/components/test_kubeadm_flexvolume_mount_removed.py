import pytest

from .kubeadm import DETAILS, PROGRAMS_ONLY, host_mounts, run_phases

DRIVERS = "/usr/libexec/kubernetes/kubelet-plugins/volume/exec"


@pytest.mark.behaviour(
    "components/kubeadm-flexvolume-mount-removed",
    default="1.36",
    docs=DETAILS,
    breaking=True,
    remedy="For attachable FlexVolume drivers, add the folder under controllerManager.extraVolumes, or move to CSI.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_flexvolume_mount_removed(cluster, observed, tmp_path):
    """kubeadm MUST mount the folder of FlexVolume drivers into the controller manager only if extraVolumes names it."""

    def mounts(**settings):
        run_phases(cluster, tmp_path, "control-plane controller-manager", controllerManager=settings)
        return host_mounts(tmp_path, "kube-controller-manager")

    usual = mounts()
    assert "/etc/kubernetes/pki" in usual, usual
    if DRIVERS in usual:
        return observed.absent(f"it mounts {DRIVERS}")
    assert not [path for path in usual if "kubelet-plugins" in path], usual
    assert mounts(extraVolumes=[{"name": "drivers", "hostPath": DRIVERS, "mountPath": DRIVERS}]) == {*usual, DRIVERS}
    return observed.present()
