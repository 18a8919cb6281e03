import pytest

from .kubeadm import findings_in, require_root, write_configuration


@pytest.mark.behaviour(
    "components/kubeadm-cgroup-v1-preflight",
    default="1.35",
    needs=["binaries", "machines", "cgroup-v1"],
    follows="control-plane",
    docs="https://kep.k8s.io/5573",
    breaking=True,
    remedy="Move to cgroup v2. Or set failCgroupV1: false in kubelet-config, and ignore SystemVerification.",
    apart=True,
    seconds=2,
)
def test_kubeadm_cgroup_v1_preflight(cluster, observed, tmp_path):
    """On a host with cgroup v1, kubeadm's preflight MUST report that as an error, unless it is told to ignore it."""
    require_root()
    write_configuration(cluster, tmp_path / "kubeadm.yaml")
    (tmp_path / "kubelet").symlink_to(cluster.program("kubelet"))

    def levels(*arguments):
        # It must see the host's cgroups, so there is no --rootfs. It only reads, finds no program but the kubelet,
        # which it asks for its version, and fails on the missing runtime before it pulls.
        command = ["init", "phase", "preflight", "--config", tmp_path / "kubeadm.yaml", *arguments]
        preflight = cluster.run("kubeadm", *command, env={"PATH": str(tmp_path)})
        found = [(level, text) for level, check, text in findings_in(preflight) if check == "SystemVerification"]
        assert not [text for _, text in found if "kubelet version" in text], preflight
        return [level for level, text in found if "cgroups v1 support" in text]

    reported = levels()
    if "ERROR" not in reported:
        return observed.absent("it only warns" if reported else "its checks end with no word on cgroup v1")
    assert reported == ["ERROR"]
    assert levels("--ignore-preflight-errors=SystemVerification") == ["WARNING"]
    return observed.present()
