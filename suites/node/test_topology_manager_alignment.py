import pytest

from . import topology


@pytest.mark.behaviour(
    "node/topology-manager-alignment",
    default="1.18",
    stable="1.27",
    needs=["node", "flags", "binaries", "multi-numa"],
    follows="node",
    setup=topology.strict_policy,
    docs=topology.DOCS,
    alone=True,
    seconds=8,
    unverified="It has never run, for lack of a host with several NUMA nodes.",
)
def test_topology_manager_alignment(cluster, namespace, observed):
    """Under single-numa-node, a pod's CPUs MUST lie in one NUMA node, and a pod too large for one MUST be rejected.

    The large pod would fit on the machine as a whole. The policies restricted and best-effort are not tested, as each
    would take a cluster of its own.
    """
    if topology.refuses_policy(cluster):
        return observed.absent("the kubelet refuses the policy")
    node = cluster.nodes()[0]["metadata"]["name"]
    namespace.create(namespace.pod("survey", "cat /sys/devices/system/node/node*/cpulist", nodeName=node))
    numa_nodes = [topology.cpu_set(line) for line in namespace.output_of("survey").split()]
    largest, unreserved = max(map(len, numa_nodes)), sum(map(len, numa_nodes)) - 1
    if largest >= unreserved:
        pytest.skip("needs two CPUs or more outside the largest NUMA node")

    topology.create_guaranteed(namespace, "spanning", node, largest + 1)
    topology.assert_rejected(namespace, "spanning")
    topology.create_guaranteed(namespace, "small", node, 2)
    cpus = topology.pinned_cpus(namespace, "small", 2)
    assert any(cpus <= numa_node for numa_node in numa_nodes), f"{cpus} spans {numa_nodes}"
    topology.release(namespace, "small")
    return observed.present()
