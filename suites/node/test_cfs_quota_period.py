import pytest

from kubematrix.parts.own_node import own_node

from .own import OWN_NODE, refusal
from .resizing import cpu_quota_and_period


@pytest.mark.behaviour(
    "node/cfs-quota-period",
    gate="CustomCPUCFSQuotaPeriod",
    alpha="1.12",
    default="1.36",
    stable="1.36",
    docs="https://kubernetes.io/docs/reference/config-api/kubelet-config.v1beta1/",
    seconds=12,
    **OWN_NODE,
)
def test_cfs_quota_period(cluster, namespace, observed):
    """A container's CPU limit MUST be enforced over the kubelet's cpuCFSQuotaPeriod."""
    with own_node(cluster, namespace) as node:
        if how := refusal(node, "requires feature gate CustomCPUCFSQuotaPeriod", {"cpuCFSQuotaPeriod": "40ms"}):
            return observed.absent(how)
        namespace.start(node.pod("a", container={"resources": {"requests": {"cpu": "10m"}, "limits": {"cpu": "350m"}}}))
        found = cpu_quota_and_period(namespace, "a")
    if found == (35_000, 100_000):
        return observed.absent("the kubelet takes the setting, and the period stays 100 ms")
    assert found == (14_000, 40_000)
    return observed.present()
