import pytest

from .kubeadm import DOCS, NO_TOOLS, PROGRAMS_ONLY


@pytest.mark.behaviour(
    "components/kubeadm-unknown-phase-fails",
    default="1.32",
    docs=f"{DOCS}kubeadm-init-phase/",
    breaking=True,
    remedy="Correct or drop the phase, which did nothing.",
    seconds=1,
    **PROGRAMS_ONLY,
)
def test_kubeadm_unknown_phase_fails(cluster, observed):
    """`kubeadm init phase` MUST fail on a phase that it doesn't have."""
    done = cluster.run("kubeadm", "init", "phase", "nonsense", env=NO_TOOLS)
    if done.ok and "kubeadm init phase [command]" in done.stdout:
        return observed.absent("it prints its help, and exits 0")
    assert done.status == 1 and 'unknown command "nonsense"' in done.stderr, done
    known = cluster.run("kubeadm", "init", "phase", "certs", "--help", env=NO_TOOLS)
    assert known.ok and "kubeadm init phase certs" in known.stdout, known
    return observed.present()
