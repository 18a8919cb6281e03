import pytest

from ..node.kubelet import first_node
from .node_proxy import proxy_samples

SYNCS = "kubeproxy_sync_proxy_rules_duration_seconds_count"


@pytest.mark.behaviour(
    "networking/proxy-metrics-by-family",
    default="1.33",
    needs=["node", "machines"],
    follows="node",
    docs="https://kubernetes.io/docs/reference/instrumentation/metrics/",
    breaking=True,
    remedy="Sum over ip_family in queries that expect one series of each of kube-proxy's sync metrics.",
)
def test_proxy_metrics_by_family(cluster, observed):
    """kube-proxy MUST count its syncs for each IP family apart, by the label ip_family."""
    node = first_node(cluster)

    def syncs():
        return {one.labels.get("ip_family"): one.value for one in proxy_samples(cluster, node, SYNCS)}

    # Each family's series appears with its first sync.
    counted = cluster.until("a sync of IPv4's rules", syncs, lambda seen: seen.get("IPv4") or seen.get(None))
    if counted.keys() == {None}:
        return observed.absent("there is one series, with no such label")
    assert counted.keys() <= {"IPv4", "IPv6"}, counted
    return observed.present()
