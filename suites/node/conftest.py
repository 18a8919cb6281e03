import pytest

from kubematrix.parts.own_node import own_node


@pytest.fixture
def node(cluster, namespace):
    """A node of the test's own, whose kubelet is yet to be started."""
    with own_node(cluster, namespace) as own:
        yield own
