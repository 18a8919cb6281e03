import pytest

from kubematrix.parts.own_node import own_node
from kubematrix.testing import ObjectsWith

from .own import OWN_NODE
from .pod_level import MIB

HEAD = {"kind": "KubeletConfiguration"}
CONFIG = HEAD | {"memoryThrottlingFactor": 0.5}


@pytest.mark.behaviour(
    "node/memory-qos",
    gate="MemoryQoS",
    alpha="1.27",
    default="1.37",
    needs=[*OWN_NODE["needs"], "cgroup-v2"],
    follows="node",
    breaking=True,
    remedy="Remove memoryThrottlingFactor from a kubelet's configuration that only spells out the old default: "
    "it now throttles containers.",
    affects=ObjectsWith("memoryThrottlingFactor", kind="KubeletConfiguration"),
    docs="https://kep.k8s.io/2570",
    unverified="Neither side has been seen: it takes cgroup v2, and 1.37 has not run.",
    seconds=10,
)
def test_memory_qos(cluster, namespace, observed):
    """A container's memory.high MUST lie between its request and its limit, by the kubelet's memoryThrottlingFactor.

    The gate came in 1.22, and this formula in 1.27.
    """
    resources = {"requests": {"memory": "40Mi"}, "limits": {"memory": "104Mi"}}
    with own_node(cluster, namespace) as node:
        node.start(CONFIG)
        namespace.start(node.pod("a", container={"resources": resources}))
        high = namespace.exec("a", "cat /sys/fs/cgroup/memory.high").stdout.strip()
    if high == "max":
        return observed.absent("the container is never throttled")
    if high == str(52 * MIB):
        return observed.absent("it is a share of the limit alone, as in the first alpha")
    assert high == str(72 * MIB)
    observed.affected(CONFIG, control=HEAD)
    return observed.present()
