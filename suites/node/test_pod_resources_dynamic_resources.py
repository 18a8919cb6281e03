import pytest

from kubematrix.parts.dra_driver import dra_api_version, dra_driver, drops_claims
from kubematrix.parts.pod_resources import PodResources
from kubematrix.parts.rpc import RpcError

from . import kubelet


@pytest.mark.behaviour(
    "node/pod-resources-dynamic-resources",
    gate="KubeletPodResourcesDynamicResources",
    also_gates="DynamicResourceAllocation",
    alpha="1.32",
    default="1.34",
    stable="1.36",
    wants_node=True,
    docs=[
        "https://kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/device-plugins/#grpc-endpoint-list",
        "https://kep.k8s.io/3695",
    ],
    seconds=8,
)
def test_pod_resources_dynamic_resources(cluster, namespace, observed):
    """The kubelet's pod-resources API MUST report each container's claims and their devices.

    The gate came in 1.27, and today's claims in 1.32. Before 1.34, turn on DynamicResourceAllocation with it.
    """
    if not dra_api_version(cluster) or drops_claims(namespace):
        return observed.absent("a pod can have no claims that could be reported")
    cluster.require("node")
    if kubelet.has_gate_off(cluster, kubelet.first_node(cluster), "DynamicResourceAllocation"):
        return observed.absent("the kubelet has DynamicResourceAllocation off, and takes no driver")

    with dra_driver(cluster, namespace) as driver:
        namespace.create(driver.claim("gpu"))
        namespace.create(driver.pod("user", "gpu"))
        driver.wait_ready("user")
        client = PodResources(cluster, driver.node)
        (listed,) = client.list(namespace.name)
        try:
            assert client.get(namespace.name, "user") == listed
        except RpcError as error:  # Get has a gate of its own
            assert "Get method disabled" in error.details

    (container,) = listed["containers"]
    if not container["dynamic_resources"]:
        return observed.absent("the container has a device, and dynamic_resources is empty")
    device = {
        "cdi_devices": [{"name": f"{driver.name}/gpu=gpu-0"}],
        "driver_name": driver.name,
        "pool_name": driver.node,
        "device_name": "gpu-0",
    }
    claim = {"claim_name": "gpu", "claim_namespace": namespace.name, "claim_resources": [device]}
    assert container["dynamic_resources"] == [claim]
    return observed.present()
