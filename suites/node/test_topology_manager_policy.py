import pytest

from . import topology


@pytest.mark.behaviour(
    "node/topology-manager-policy",
    default="1.18",
    stable="1.27",
    needs=["node", "flags", "binaries"],
    follows="node",
    setup=topology.strict_policy,
    docs=topology.DOCS,
    seconds=10,
)
def test_topology_manager_policy(cluster, namespace, observed):
    """Under the policy single-numa-node, the kubelet MUST reject a pod whose CPUs no NUMA node can supply.

    The pod asks for every CPU, of which one is reserved. The reason tells the topology manager's refusal from any
    other. The control asks for one CPU, and is pinned to it. The gate TopologyManager can't be flipped here: with it
    off, a kubelet with this policy doesn't start.
    """
    if topology.refuses_policy(cluster):
        return observed.absent("the kubelet refuses the policy")
    node = cluster.nodes()[0]
    name, cpus = node["metadata"]["name"], int(node["status"]["capacity"]["cpu"])
    if cpus < 2:
        pytest.skip("needs a node with two CPUs or more: this one has one")

    topology.create_guaranteed(namespace, "greedy", name, cpus)
    topology.assert_rejected(namespace, "greedy")
    topology.create_guaranteed(namespace, "control", name, 1)
    topology.pinned_cpus(namespace, "control", 1)
    topology.release(namespace, "control")
    return observed.present()
