import pytest

from .kubeadm import DETAILS, PROGRAMS_ONLY, findings_in, require_root, write_configuration

OLD, NEW = {"ip", "iptables", "nsenter"}, {"losetup", "cp"}
PREFLIGHT = ["init", "phase", "preflight", "--config", "/kubeadm.yaml"]


@pytest.mark.behaviour(
    "components/kubeadm-preflight-programs",
    default="1.33",
    docs=DETAILS,
    breaking=True,
    remedy="Install losetup and cp.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_preflight_programs(cluster, observed, tmp_path):
    """kubeadm's preflight MUST require losetup and cp on the PATH, and no longer ip, iptables or nsenter."""
    write_configuration(cluster, tmp_path / "kubeadm.yaml")

    def missed():
        preflight = cluster.run("kubeadm", *PREFLIGHT, "--rootfs", tmp_path, env={"PATH": "/bin"})
        checks = (check for level, check, _ in findings_in(preflight) if level == "ERROR")
        return {check.removeprefix("FileExisting-") for check in checks} & (OLD | NEW)

    require_root()
    if (at_first := missed()) == OLD:
        return observed.absent("it requires ip, iptables and nsenter")
    assert at_first == NEW
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/cp").touch(0o755)
    assert missed() == {"losetup"}
    return observed.present()
