import pytest

from kubematrix.parts.own_node import NEEDS, own_node

from .addresses import EXTERNAL, internal_addresses


@pytest.mark.behaviour(
    "cloud/addresses-wait-for-provider",
    default="1.29",
    needs=NEEDS,
    follows="node",
    breaking=True,
    remedy="Where the cloud controller manager runs as a pod that needs its node's address, give that kubelet "
    "--node-ip.",
    docs="https://kubernetes.io/docs/tasks/administer-cluster/running-cloud-controller/#chicken-and-egg",
    seconds=15,
)
def test_addresses_wait_for_provider(cluster, namespace, observed):
    """With an external cloud provider and no --node-ip, a Node MUST have no InternalIP until the provider sets one.

    With the flag, it has that address at once.
    """
    with own_node(cluster, namespace) as node:

        def addresses():
            node.wait_reports(2)
            return internal_addresses(cluster.get("Node", node.name))

        node.start(flags=EXTERNAL | {"node-ip": ""})
        if (found := addresses()) == [node.address]:
            return observed.absent("the kubelet reports its machine's address by itself")
        assert found == []

        cluster.stand_in("a cloud provider")
        provided = {"status": {"addresses": [{"type": "InternalIP", "address": node.address}]}}
        cluster.patch("Node", node.name, provided, subresource="status")
        assert addresses() == [node.address], "the kubelet took the provider's address away"

        cluster.delete("Node", node.name)
        assert internal_addresses(node.start(flags=EXTERNAL | {"node-ip": node.address})) == [node.address]
    return observed.present()
