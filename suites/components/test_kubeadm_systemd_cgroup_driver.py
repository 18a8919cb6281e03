import pytest

from .kubeadm import PROGRAMS_ONLY, read, run_phases

HEADER = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}


@pytest.mark.behaviour(
    "components/kubeadm-systemd-cgroup-driver",
    default="1.21",
    docs="https://kubernetes.io/docs/tasks/administer-cluster/kubeadm/configure-cgroup-driver/",
    breaking=True,
    remedy="Set cgroupDriver to the driver that the runtime uses.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_systemd_cgroup_driver(cluster, observed, tmp_path):
    """kubeadm MUST configure the kubelet with the cgroup driver systemd, unless the KubeletConfiguration names another.

    The test sees a new node. An upgrade does the same from 1.22.
    """

    def driver(**fields):
        run_phases(cluster, tmp_path, "kubelet-start", others=[HEADER | {"maxPods": 77} | fields])
        written = read(tmp_path, "var/lib/kubelet/config.yaml")
        assert written["maxPods"] == 77, written
        return written.get("cgroupDriver")

    assert driver(cgroupDriver="cgroupfs") == "cgroupfs"
    chosen = driver()
    if chosen in (None, "cgroupfs"):
        return observed.absent("it leaves the kubelet to its default, cgroupfs")
    assert chosen == "systemd"
    return observed.present()
