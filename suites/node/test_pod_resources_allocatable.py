import pytest

from kubematrix.parts.device_plugin import device_plugin
from kubematrix.parts.pod_resources import PodResources
from kubematrix.parts.rpc import RpcError


@pytest.mark.behaviour(
    "node/pod-resources-allocatable",
    gate="KubeletPodResourcesGetAllocatable",
    alpha="1.21",
    default="1.23",
    stable="1.28",
    needs=["controllers", "node", "machines", "cluster-changes"],
    follows="node",
    docs=[
        "https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins/",
        "https://kep.k8s.io/2403",
    ],
    seconds=12,
)
def test_pod_resources_allocatable(cluster, namespace, observed):
    """The kubelet's pod-resources API MUST answer GetAllocatableResources with a plugin's devices, in use or not."""
    resource = f"{namespace.name}.test/gpu"
    client = PodResources(cluster)

    def devices():
        ours = [entry for entry in client.allocatable()["devices"] if entry["resource_name"] == resource]
        return sorted(device for entry in ours for device in entry["device_ids"])

    try:
        assert not devices()
    except RpcError as error:
        if error.code == "UNIMPLEMENTED" or "GetAllocatableResources disabled" in error.details:
            return observed.absent(f"the kubelet says: {error.details}")
        raise
    with device_plugin(cluster, resource, count=3) as plugin:
        namespace.start(namespace.pod("user", container={"resources": {"limits": {resource: "1"}}}))
        assert devices() == plugin.devices
    return observed.present()
