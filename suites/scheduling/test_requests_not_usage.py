import pytest

from kubematrix.parts.fake_nodes import fake_nodes


@pytest.mark.behaviour(
    "scheduling/requests-not-usage",
    needs=["controllers", "cluster-changes"],
    docs="https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/",
)
def test_requests_not_usage(cluster, namespace, observed):
    """A pod whose request exceeds what others' requests leave of a node MUST stay pending, however idle the node is.

    Oversubscription by measured usage is a vendor's addition.
    """
    with fake_nodes(cluster, namespace, resources={"cpu": "4"}) as nodes:
        namespace.create(nodes.pod("too-large", requests={"cpu": "5"}))
        nodes.wait_unschedulable("too-large", "Insufficient cpu")
        namespace.create(nodes.pod("fits", requests={"cpu": "3"}))
        nodes.wait_bound("fits")
        namespace.create(nodes.pod("more-than-the-rest", requests={"cpu": "2"}))
        nodes.wait_unschedulable("more-than-the-rest", "Insufficient cpu")
        namespace.create(nodes.pod("the-rest", requests={"cpu": "1"}))
        nodes.wait_bound("the-rest")
    return observed.present()
