import pytest

from kubematrix.parts.fake_nodes import fake_nodes

GPU = {"nvidia.com/gpu": "1"}


@pytest.mark.behaviour(
    "scheduling/extended-resource-fit",
    needs=["controllers", "cluster-changes"],
    docs="https://kubernetes.io/docs/tasks/administer-cluster/extended-resource-node/",
)
def test_extended_resource_fit(cluster, namespace, observed):
    """A pod that requests an extended resource MUST go to a node that has one free, or wait until one is."""
    with fake_nodes(cluster, namespace) as nodes:
        with_gpu = nodes.add(resources=GPU)
        namespace.create(nodes.pod("first", requests=GPU))
        assert nodes.wait_bound("first") == with_gpu

        namespace.create(nodes.pod("second", requests=GPU))
        nodes.wait_unschedulable("second", "Insufficient nvidia.com/gpu")
        namespace.delete("Pod", "first", grace_seconds=0)
        assert nodes.wait_bound("second") == with_gpu
    return observed.present()
