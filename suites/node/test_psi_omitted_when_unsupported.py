import pytest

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
    """On cgroup v1, a kubelet with KubeletPSI on MUST leave container_pressure_* out of /metrics/cadvisor.

    /stats/summary is not judged: in 1.36 it still has the figures, all zero.
    """
    node = kubelet.first_node(cluster)
    if not kubelet.metric(cluster, node, "kubernetes_feature_enabled", name="KubeletPSI"):
        return observed.absent("the kubelet reports no pressure on any node")
    if any(name.startswith("container_pressure_") for name in cadvisor.series_names(cluster, node)):
        return observed.absent("the series are there, though the kernel has nothing to put in them")
    return observed.present()
