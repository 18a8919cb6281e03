import re

import pytest

from .kubeadm import DOCS, NO_TOOLS, PROGRAMS_ONLY


@pytest.mark.behaviour(
    "components/kubeadm-update-status-removed",
    default="1.31",
    docs=f"{DOCS}kubeadm-join-phase/",
    breaking=True,
    remedy="Neither run nor skip the phase, which has done nothing since 1.22.",
    seconds=1,
    **PROGRAMS_ONLY,
)
def test_kubeadm_update_status_removed(cluster, observed):
    """`kubeadm join` MUST NOT have the phase control-plane-join/update-status."""
    described = cluster.run("kubeadm", "join", "--help", env=NO_TOOLS)
    phases = re.findall(r"^ +/([\w-]+) ", described.stdout.partition("\ncontrol-plane-join")[2], re.MULTILINE)
    assert described.ok and "mark-control-plane" in phases, described
    if "update-status" in phases:
        return observed.absent("it has the phase")
    return observed.present()
