import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.parts.own_components import own_scheduler

from .placing import place

SCORE = {"disabled": [{"name": "*"}], "enabled": [{"name": "NodeResourcesBalancedAllocation", "weight": 1}]}


@pytest.mark.behaviour(
    "scheduling/balanced-allocation-by-change",
    default="1.36",
    needs=["controllers", "cluster-changes", "binaries"],
    docs="https://kubernetes.io/docs/reference/scheduling/config/#scheduling-plugins",
    seconds=5,
)
def test_balanced_allocation_by_change(cluster, namespace, observed):
    """NodeResourcesBalancedAllocation MUST prefer the node whose balance a pod improves, not the one that ends up best.

    One node is even, and the other has far more CPU than memory in use. The pods want memory. For the control, the
    loads are changed so that the first node wins by either rule.
    """
    # 1.17 keeps its default scores, this one among them, and refuses to have one enabled again.
    profile = {"plugins": {"score": SCORE}} if cluster.version.at_least("1.18") else {}
    with (
        own_scheduler(cluster, namespace.name, profile),
        fake_nodes(cluster, namespace, 2, resources={"cpu": "1000", "memory": "1000Gi"}) as nodes,
    ):
        even, lopsided = nodes.names
        namespace.create(nodes.pod("even", requests={"cpu": "200", "memory": "200Gi"}, nodeName=even))
        namespace.create(nodes.pod("lopsided", requests={"cpu": "700", "memory": "100Gi"}, nodeName=lopsided))

        def chosen_nodes(prefix):
            chosen, options = set(), {"requests": {"cpu": "1", "memory": "150Gi"}, "schedulerName": namespace.name}
            for name in (f"{prefix}-{number}" for number in range(5)):
                chosen.update(place(namespace, nodes, name, 1, **options))
                namespace.delete("Pod", f"{name}-0", grace_seconds=0)
            return chosen

        chosen = chosen_nodes("subject")
        namespace.delete("Pod", "lopsided", grace_seconds=0)
        namespace.create(nodes.pod("opposite", requests={"cpu": "100", "memory": "700Gi"}, nodeName=lopsided))
        namespace.create(nodes.pod("uneven", requests={"cpu": "150", "memory": "1Mi"}, nodeName=even))
        assert chosen_nodes("control") == {even}
        if chosen == {even}:
            return observed.absent("the node that ends up best balanced wins")
        assert chosen == {lopsided}
    return observed.present()
