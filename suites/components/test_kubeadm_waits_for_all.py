import pytest

from kubematrix.testing import scaled

from .kubeadm import DOCS, run_in, takes_argument_lists, write_configuration
from .kubeadm_cluster import NODE, OWN_CONTROL_PLANE, control_plane, phases_of

WAIT = "wait-control-plane"


@pytest.mark.behaviour(
    "components/kubeadm-waits-for-all",
    default="1.33",
    stable="1.34",
    docs=f"{DOCS}kubeadm-init/#feature-gates",
    breaking=True,
    remedy="Where the scheduler or the controller manager is left out, skip the phase wait-control-plane.",
    **OWN_CONTROL_PLANE | {"seconds": 30},
)
def test_kubeadm_waits_for_all(cluster, observed, tmp_path):
    """`kubeadm init` MUST fail, naming the scheduler, when that alone of the control plane doesn't come up."""
    others = [phase for phase in phases_of(cluster, "init") if phase != WAIT]
    assert {"preflight", "certs", "addon"} <= set(others), others

    def init(seconds):
        # Older formats have no such field, and their kubeadm has nothing to wait for.
        timeouts = {"timeouts": {"controlPlaneComponentHealthCheck": f"{scaled(seconds):.0f}s"}}
        write_configuration(cluster, tmp_path / "kubeadm.yaml", NODE, init=takes_argument_lists(cluster) and timeouts)
        return run_in(cluster, tmp_path, "init", "--config", "/kubeadm.yaml", f"--skip-phases={','.join(others)}")

    with control_plane(cluster, tmp_path) as (host, _):
        host.answer_health_checks()
        host.run("kube-controller-manager", {"controllers": "-job"})  # which leaves it none
        host.wait("the controller manager to serve", lambda: host.is_healthy(10257))
        without = init(8)
        if without.ok:
            assert f"[{WAIT}]" in without.stdout, without
            return observed.absent("it succeeds with no scheduler")
        assert "kube-scheduler check failed" in without.stderr, without

        host.run("kube-scheduler")
        whole = init(90)
        assert whole.ok and "kube-scheduler is healthy" in whole.stdout, whole
    return observed.present()
