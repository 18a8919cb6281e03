import pytest

from ..tables import NEVER_SEEN
from . import cadvisor, kubelet

REMOVED = {"container_cpu_load_average_10s", "container_cpu_load_d_average_10s", "container_tasks_state"}


@pytest.mark.behaviour(
    "node/cadvisor-load-metrics-removed",
    default="1.37",
    needs="node",
    follows="node",
    breaking=True,
    remedy=f"Drop the panels and alerts on {', '.join(sorted(REMOVED))} and container_application_*.",
    docs="https://kubernetes.io/docs/concepts/cluster-administration/system-metrics/",
    unverified=NEVER_SEEN,
    seconds=2,
)
def test_cadvisor_load_metrics_removed(cluster, observed):
    """The kubelet's /metrics/cadvisor MUST have containers' CPU usage, and no load averages or task states."""
    if left := REMOVED & cadvisor.series_names(cluster, kubelet.first_node(cluster)):
        return observed.absent(f"it has {', '.join(sorted(left))}")
    return observed.present()
