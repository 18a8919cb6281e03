import re

import pytest

from kubematrix.parts.own_node import own_node

from .own import OWN_NODE, lacks
from .pod_level import MIB

REQUEST = 96 * MIB
ON_V1 = "only supported with cgroupv2"


@pytest.mark.behaviour(
    "node/limited-swap",
    gate="NodeSwap",
    alpha="1.28",
    default="1.30",
    stable="1.34",
    breaking=True,
    remedy="On cgroup v2 with failSwapOn: false, containers get no swap unless memorySwap.swapBehavior is LimitedSwap.",
    docs=[
        "https://kubernetes.io/docs/concepts/cluster-administration/swap-memory-management/",
        "https://kep.k8s.io/2400",
    ],
    unverified="It has been seen only absent, as its effect takes a node with cgroup v2 and swap.",
    seconds=12,
    **OWN_NODE,
)
def test_limited_swap(cluster, namespace, observed):
    """With LimitedSwap, a Burstable container MUST get its request's share of the swap, to 1 %, and a Guaranteed none.

    The gate came in 1.22, and the shares in 1.28.
    """

    def swap_limit(name, resources):
        namespace.start(node.pod(name, container={"resources": resources}))
        return int(namespace.exec(name, "cat /sys/fs/cgroup/memory.swap.max").stdout)

    with own_node(cluster, namespace) as node:
        config = {"failSwapOn": False, "memorySwap": {"swapBehavior": "LimitedSwap"}}
        how = lacks(node, "memorySwap", f"cannot be set when NodeSwap feature flag is disabled|{ON_V1}", config)
        if how and ON_V1 not in how:
            return observed.absent(how)
        cluster.require("cgroup-v2", "swap")
        assert not how, how
        burstable = swap_limit("burstable", {"requests": {"memory": str(REQUEST)}, "limits": {"memory": "200Mi"}})
        guaranteed = swap_limit("guaranteed", {"limits": {"cpu": "100m", "memory": str(REQUEST)}})
        totals = dict(re.findall(r"(\w+)Total: +(\d+)", namespace.exec("burstable", "cat /proc/meminfo").stdout))
    assert guaranteed == 0
    if burstable == 0:
        return observed.absent("no container gets any swap")
    assert burstable == pytest.approx(REQUEST * int(totals["Swap"]) / int(totals["Mem"]), rel=0.01)
    return observed.present()
