"""What an upgrade from the previous minor does to pods that nobody drains."""

import pytest

from kubematrix.parts.rehearsal import CONTROL_PLANE, DISRUPTIVE, undrained_upgrade_to
from kubematrix.testing import ClusterError

STATEFUL_SET = "StatefulSet shop/database"
WORKLOADS = {STATEFUL_SET, "Deployment shop/web", "DaemonSet shop/agent", "Deployment kubematrix-probe/probe"}
COMMON = {"needs": ["node", "binaries", "machines"], "apart": True, "seconds": 40}


def disruptions(cluster, observed):
    """Those of the control plane's step, and those of the node's."""
    report = undrained_upgrade_to(cluster)
    for step in report.steps:
        lines = (f"{finding.kind}: {finding.object}: {finding.detail}" for finding in step.findings)
        observed.note(f"{step.part}: {step.old} -> {step.new}", "\n".join(lines))
    if report.error:
        raise ClusterError(report.error)
    assert [step.part == CONTROL_PLANE for step in report.steps] == [True, False], report.steps
    # With one node, a restart may cost requests.
    kinds = set(DISRUPTIVE) - {"requests-lost"}
    return [[finding for finding in step.findings if finding.kind in kinds] for step in report.steps]


@pytest.mark.behaviour(
    "upgrade/containers-restart-once",
    default="1.31",
    until="1.32",
    docs="https://kubernetes.io/releases/version-skew-policy/#kubelet-1",
    breaking=True,
    remedy="Drain each node before its kubelet is upgraded.",
    **COMMON,
)
def test_containers_restart_once(cluster, observed):
    """A kubelet that replaces the previous minor's with no drain MUST restart the node's containers, in the same pods.

    1.31 takes a container's hash from fewer fields, so every running container looks changed to it.
    """
    _, on_node = disruptions(cluster, observed)
    if not on_node:
        return observed.absent("every container keeps running")
    assert {(finding.kind, finding.object) for finding in on_node} == {("restarted", name) for name in WORKLOADS}
    assert all("definition changed" in finding.detail for finding in on_node), on_node
    return observed.present()


@pytest.mark.behaviour(
    "upgrade/statefulset-not-rolled",
    withdrawn=("1.34.0",),
    backported=("1.34.2",),
    covers=("StatefulSetSemanticRevisionComparison",),
    docs="https://kubernetes.io/docs/concepts/workloads/controllers/statefulset/#update-strategies",
    **COMMON,
)
def test_statefulset_not_rolled(cluster, observed):
    """A StatefulSet MUST keep its revision and its pods when the control plane is upgraded from the previous minor.

    1.34.0 and 1.34.1 roll every StatefulSet that 1.33 made. Go straight to 1.34.2 or later.
    """
    found = [finding for finding in disruptions(cluster, observed)[0] if finding.object == STATEFUL_SET]
    if any(finding.kind == "rolled" and "new revision" in finding.detail for finding in found):
        return observed.absent("it gains a revision, with no change to its spec")
    assert not found
    return observed.present()
