import pytest

from kubematrix.parts.pod_resources import PodResources

from .own import OWN_NODE

CONFIG = {
    "memoryManagerPolicy": "Static",
    "kubeReserved": {"memory": "100Mi"},
    "reservedMemory": [{"numaNode": 0, "limits": {"memory": "100Mi"}}],
}


@pytest.mark.behaviour(
    "node/memory-manager",
    gate="MemoryManager",
    alpha="1.21",
    default="1.22",
    stable="1.32",
    **OWN_NODE,
    docs="https://kep.k8s.io/1769",
    seconds=8,
)
def test_memory_manager(cluster, node, namespace, observed):
    """Under the memory manager's policy Static, a Guaranteed pod's memory MUST be set aside on one NUMA node.

    A Burstable pod's is not.
    """
    node.start(CONFIG)
    if not node.machine.path("/var/lib/kubelet/memory_manager_state").exists():
        return observed.absent("the setting is ignored, and no memory manager runs")
    limits = {"cpu": "300m", "memory": "37Mi"}
    for name, requests in {"guaranteed": limits, "burstable": {"cpu": "10m"}}.items():
        namespace.create(node.pod(name, container={"resources": {"limits": limits, "requests": requests}}))
    for name in ("guaranteed", "burstable"):
        namespace.wait_ready(name)
    memory = {pod["name"]: pod["containers"][0]["memory"] for pod in PodResources(cluster, node.name).list()}
    assert memory["burstable"] == []
    (block,) = memory["guaranteed"]
    assert (block["memory_type"], block["size"]) == ("memory", 37 * 2**20)
    (numa,) = block["topology"]["nodes"]
    assert namespace.exec("guaranteed", "grep Mems_allowed_list /proc/1/status").stdout.split()[1] == str(numa["id"])
    return observed.present()
