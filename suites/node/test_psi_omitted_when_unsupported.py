import pytest

from kubematrix.testing import dig

from . import cadvisor, kubelet


@pytest.mark.behaviour(
    "node/psi-omitted-when-unsupported",
    default="1.36",
    also_gates="KubeletPSI",
    needs=["node", "cgroup-v1"],
    follows="node",
    docs="https://kep.k8s.io/4205",
    seconds=3,
)
def test_psi_omitted_when_unsupported(cluster, observed):
    """On cgroup v1, a kubelet with KubeletPSI on MUST leave out pressure stall information, and not report zeros."""
    node = kubelet.first_node(cluster)
    if not kubelet.metric(cluster, node, "kubernetes_feature_enabled", name="KubeletPSI"):
        return observed.absent("the kubelet reports no pressure on any node")
    figures = kubelet.summary(cluster, node)["node"]
    totals = [dig(figures, f"{resource}.psi.some.total") for resource in ("cpu", "memory", "io")]
    series = [name for name in cadvisor.series_names(cluster, node) if name.startswith("container_pressure_")]
    if series and totals == [0, 0, 0]:
        return observed.absent("the figures are there, all zero")
    assert (series, totals) == ([], [None] * 3)
    return observed.present()
