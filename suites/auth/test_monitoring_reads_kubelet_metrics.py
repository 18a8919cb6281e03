import pytest

from .roles import is_allowed


@pytest.mark.behaviour(
    "auth/monitoring-reads-kubelet-metrics",
    default="1.34",
    docs="https://kubernetes.io/docs/reference/access-authn-authz/rbac/#other-component-roles",
)
def test_monitoring_reads_kubelet_metrics(cluster, observed):
    """The group system:monitoring MUST be allowed to get nodes/metrics, and not nodes/proxy.

    The test asks what a kubelet asks the API server before it answers.
    """

    def may_get(group, resource):
        return is_allowed(cluster.api, {"user": "kubematrix-anyone", "groups": [group]}, "get", resource)

    assert not may_get("system:monitoring", "nodes/proxy")
    assert not may_get("kubematrix-any-group", "nodes/metrics")
    if not may_get("system:monitoring", "nodes/metrics"):
        return observed.absent("neither is allowed")
    return observed.present()
