import pytest

from kubematrix.parts.rehearsal import CONTROL_PLANE, DISRUPTIVE, rehearse_upgrade_to
from kubematrix.testing import ClusterError


@pytest.mark.behaviour(
    "upgrade/in-place",
    needs=["node", "binaries", "machines"],
    docs=[
        "https://kubernetes.io/docs/tasks/administer-cluster/cluster-upgrade/",
        "https://kubernetes.io/releases/version-skew-policy/",
    ],
    apart=True,
    seconds=60,
    unverified="It has never failed. The harness's own tests show that a rehearsal reports a disturbed upgrade.",
)
def test_in_place(cluster, observed):
    """An upgrade from the previous minor MUST roll no workload, block no drain, and lose no object and no request.

    It rehearses on a native cluster of its own, with default gates. A new kubelet may restart the containers that a
    drain leaves on its node, as upstream promises nothing for those; the evidence says when it does.
    """
    report = rehearse_upgrade_to(cluster, observed.note)
    for step in report.steps:
        lines = [f"{finding.kind}: {finding.object}: {finding.detail}" for finding in step.findings]
        lines += [f"{count.failed} of {count.sent} requests to {count.service} failed" for count in step.requests]
        observed.note(f"{step.part}: {step.old} -> {step.new}, {len(step.drained)} pods drained", "\n".join(lines))
    if report.error:
        raise ClusterError(report.error)

    for step in report.steps:
        on_node = step.part != CONTROL_PLANE
        disruptions = [
            finding
            for finding in step.findings
            if finding.kind in (*DISRUPTIVE, "drain-blocked")
            and not (on_node and finding.kind == "restarted" and finding.object.startswith("DaemonSet "))
        ]
        assert not disruptions, f"upgrading {step.part}: {disruptions}"
        assert step.requests and all(count.sent for count in step.requests), step.requests
        lost = [count for count in step.requests if count.failed]
        assert not lost, f"upgrading {step.part} lost requests: {lost}"
    assert any(step.drained for step in report.steps)
    observed.present()
