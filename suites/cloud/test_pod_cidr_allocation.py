from ipaddress import ip_network

import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .ranges import wait_for_range
from .setups import EXTERNAL_CLOUD, NODE_PREFIX, POD_RANGE


@pytest.mark.behaviour(
    "cloud/pod-cidr-allocation",
    needs=["controllers", "cluster-changes"],
    docs="https://kubernetes.io/docs/reference/command-line-tools-reference/kube-controller-manager/",
    setup=EXTERNAL_CLOUD,
    seconds=3,
)
def test_pod_cidr_allocation(cluster, namespace, observed):
    """With --allocate-node-cidrs, each Node MUST get and keep its own part of --cluster-cidr, of the given size."""
    with fake_nodes(cluster, namespace, 2) as nodes:
        first, second = (wait_for_range(cluster, name) for name in nodes.names)
        for given in (first, second):
            assert given.subnet_of(ip_network(POD_RANGE)) and given.prefixlen == NODE_PREFIX
        assert not first.overlaps(second)
        changed = cluster.try_patch(
            "Node", nodes.names[0], {"spec": {"podCIDR": str(second), "podCIDRs": [str(second)]}}
        )
        assert changed.refused("spec.podCIDRs", "may not change"), changed
    return observed.present()
