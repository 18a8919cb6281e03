import pytest

from ..pods.amounts import RESOURCES, allocatable
from ..pods.checks import verify
from ..pods.containers import container, require_no_default_resources
from .files import create_reader, default_limits, fields, plain, together

POD = "downward-reader"


@pytest.mark.behaviour(
    "core/downward-volume",
    needs="node",
    uses=("volumes", "kubelet-api"),
    docs="https://kubernetes.io/docs/concepts/workloads/pods/downward-api/",
    seconds=4,
)
def test_downward_volume(cluster, namespace, observed):
    """A downwardAPI volume's files MUST hold the pod's name and a container's resources, with the modes that it gives.

    For a container without limits, they hold its node's allocatable amounts.
    """
    sources, checks = together(fields(plain, POD), default_limits(plain))
    sized = container(namespace, "sized", "true", resources=RESOURCES)
    require_no_default_resources(create_reader(namespace, POD, sources, checks, sized))
    _, of_node = default_limits(plain, allocatable(cluster, namespace.wait_ended(POD)))
    verify(namespace, POD, checks | of_node)
    return observed.present()
