"""A client for the kubelet's pod-resources API, which monitoring agents use to match devices with pods."""

from kubematrix.parts import rpc
from kubematrix.parts.kubelet_plugins import KUBELET_FOLDER, node_machine
from kubematrix.testing import Cluster, Object

__all__ = ["PodResources"]

_CLAIMED_DEVICE = {
    "cdi_devices": (1, [{"name": (1, str)}]),
    "driver_name": (2, str),
    "pool_name": (3, str),
    "device_name": (4, str),
}
_CLAIM = {"claim_name": (2, str), "claim_namespace": (3, str), "claim_resources": (4, [_CLAIMED_DEVICE])}
_DEVICES = {"resource_name": (1, str), "device_ids": (2, [str])}
_CONTAINER = {
    "name": (1, str),
    "devices": (2, [_DEVICES]),
    "cpu_ids": (3, [int]),
    "dynamic_resources": (5, [_CLAIM]),
    "memory": (4, [{"memory_type": (1, str), "size": (2, int), "topology": (3, {"nodes": (1, [{"id": (1, int)}])})}]),
}
_POD = {"name": (1, str), "namespace": (2, str), "containers": (3, [_CONTAINER])}
_LIST = rpc.Method("/v1.PodResourcesLister/List", {}, {"pods": (1, [_POD])})
_GET = rpc.Method("/v1.PodResourcesLister/Get", {"name": (1, str), "namespace": (2, str)}, {"pod": (1, _POD)})
_ALLOCATABLE = rpc.Method(
    "/v1.PodResourcesLister/GetAllocatableResources", {}, {"devices": (1, [_DEVICES]), "cpu_ids": (2, [int])}
)


class PodResources:
    """Version v1 of the API, on one node. The kubelet's refusals are raised as `rpc.RpcError`."""

    def __init__(self, cluster: Cluster, node: str | None = None) -> None:
        self._api = cluster.api
        self._socket = node_machine(cluster, node).path(f"{KUBELET_FOLDER}/pod-resources/kubelet.sock")

    def get(self, namespace: str, name: str) -> Object:
        try:
            pod: Object = rpc.call(self._socket, _GET, {"name": name, "namespace": namespace})["pod"]
        except rpc.RpcError as error:
            self._api.note("request", f"{_GET.path} {name} -> {error}")
            raise
        self._api.note("request", f"{_GET.path} {name} -> OK", pod)
        return pod

    def allocatable(self) -> Object:
        """The node's `devices` and `cpu_ids`, in use or not."""
        resources = rpc.call(self._socket, _ALLOCATABLE, {})
        self._api.note("request", f"{_ALLOCATABLE.path} -> OK", resources)
        return resources

    def list(self, namespace: str | None = None) -> list[Object]:
        pods = [pod for pod in rpc.call(self._socket, _LIST, {})["pods"] if namespace in (None, pod["namespace"])]
        self._api.note("request", f"{_LIST.path} -> OK", pods)
        return pods
