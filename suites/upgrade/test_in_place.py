import pytest

from kubematrix.backends.base import BackendOptions
from kubematrix.backends.native import NativeBackend
from kubematrix.model.errors import Unavailable
from kubematrix.testing import ClusterError, Version
from kubematrix.upgrade import Options, rehearse, route
from kubematrix.upgrade.findings import CONTROL_PLANE, DISRUPTIVE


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
    if cluster.offers("kubeadm"):
        pytest.skip("needs the native back end: a rehearsal says nothing of kind's nodes. Use --k8s-backend native.")
    backend = NativeBackend(BackendOptions(mirror=cluster.mirror))
    try:
        releases = route(Version(1, cluster.version.minor - 1), cluster.version, backend.resolve)
        if cluster.program("kube-apiserver") != backend.releases.program(releases[-1], "kube-apiserver"):
            pytest.skip("needs a published release: the rehearsal would not run this build. Leave out --k8s-binaries.")
        report = rehearse(backend, releases, Options(), observed.note)
    except Unavailable as error:
        pytest.skip(f"needs the previous minor on native nodes: {str(error).splitlines()[0]}")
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
