import pytest

from .kubeadm import DOCS, PROGRAMS_ONLY, run_in, write_configuration


@pytest.mark.behaviour(
    "components/kubeadm-socket-flag-with-config",
    default="1.22",
    docs=f"{DOCS}kubeadm-init/#config-file",
    breaking=True,
    remedy="Set nodeRegistration.criSocket in the file.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_socket_flag_with_config(cluster, observed, tmp_path):
    """A phase of `kubeadm init` MUST refuse --cri-socket together with --config."""
    write_configuration(cluster, tmp_path / "kubeadm.yaml")
    command = ["init", "phase", "kubelet-start", "--config", "/kubeadm.yaml"]
    both = run_in(cluster, tmp_path, *command, "--cri-socket", "unix:///other.sock")
    if both.ok:
        assert (tmp_path / "var/lib/kubelet/config.yaml").exists(), both
        return observed.absent("the phase runs")
    assert "can not mix '--config' with arguments [cri-socket]" in both.stderr, both
    alone = run_in(cluster, tmp_path, *command)
    assert alone.ok, alone
    return observed.present()
