import pytest

from kubematrix.parts.device_plugin import device_plugin
from kubematrix.testing import dig


@pytest.mark.behaviour(
    "node/device-health-status",
    gate="ResourceHealthStatus",
    alpha="1.31",
    default="1.36",
    needs=["controllers", "node", "machines", "cluster-changes"],
    docs="https://kep.k8s.io/4680",
    seconds=20,
)
def test_device_health_status(cluster, namespace, observed):
    """A container's status MUST show the health of each of its devices, as their plugin reports it."""
    resource = f"{namespace.name}.test/gpu"

    def health():
        entries = dig(namespace.get("Pod", "user"), "status.containerStatuses[0].allocatedResourcesStatus", [])
        assert all(entry["name"] == resource for entry in entries), entries
        return {one["resourceID"]: one["health"] for entry in entries for one in entry.get("resources", [])}

    def allocatable():
        return cluster.get("Node", plugin.node)["status"]["allocatable"][resource]

    with device_plugin(cluster, resource, count=2) as plugin:
        namespace.start(namespace.pod("user", container={"resources": {"limits": {resource: "2"}}}))
        before = health()
        plugin.report_unhealthy("gpu-1")
        if not before:
            cluster.until("the node to lose a device", allocatable, lambda count: count == "1")
            assert not health(), "the healthy devices were not shown"
            return observed.absent("the node's allocatable falls, and the pod's status says nothing")
        assert before == {"gpu-0": "Healthy", "gpu-1": "Healthy"}
        namespace.until("the failure to show", health, lambda now: now == before | {"gpu-1": "Unhealthy"})
    return observed.present()
