"""A device plugin that offers made-up GPUs to a real kubelet."""

import queue
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from kubematrix.parts import rpc
from kubematrix.parts.kubelet_plugins import KUBELET_FOLDER, described_by_cdi, node_machine
from kubematrix.testing import Cluster, Object, dig

__all__ = ["DevicePlugin", "device_plugin"]

_FOLDER = f"{KUBELET_FOLDER}/device-plugins"
_REGISTER = rpc.Method(
    "/v1beta1.Registration/Register", {"version": (1, str), "endpoint": (2, str), "resource": (3, str)}, {}
)
_OPTIONS = rpc.Method("/v1beta1.DevicePlugin/GetDevicePluginOptions", {}, {})
_WATCH = rpc.Method(
    "/v1beta1.DevicePlugin/ListAndWatch", {}, {"devices": (1, [{"id": (1, str), "health": (2, str)}])}, streams=True
)
_DEVICE_FILE = {"container_path": (1, str), "host_path": (2, str), "permissions": (3, str)}
_GRANT = {
    "env": (1, rpc.MapOf(str)),
    "devices": (3, [_DEVICE_FILE]),
    "annotations": (4, rpc.MapOf(str)),
    "cdi_devices": (5, [{"name": (1, str)}]),
}
_ALLOCATE = rpc.Method(
    "/v1beta1.DevicePlugin/Allocate",
    {"containers": (1, [{"ids": (1, [str])}])},
    {"containers": (1, [_GRANT])},
)


@dataclass
class DevicePlugin:
    resource: str
    node: str
    devices: list[str]
    allocations: list[list[str]] = field(default_factory=list)
    """The devices that the kubelet asked for, container by container."""
    delivery: Literal["files", "cdi", "cdi-annotation"] = "files"
    """How it hands over devices from now on. By CDI, a container has no $GPUS."""
    _reports: "queue.SimpleQueue[list[str] | None]" = field(
        default_factory=queue.SimpleQueue, init=False, repr=False, compare=False
    )

    def report_unhealthy(self, *devices: str) -> None:
        """Tells the kubelet that these devices have failed, and that all others are healthy."""
        self._reports.put(list(devices))


@contextmanager
def device_plugin(
    cluster: Cluster, resource: str, *, count: int = 2, node: str | None = None
) -> Iterator[DevicePlugin]:
    """Offers gpu-0, gpu-1... as `resource`, and waits until the Node shows them as allocatable.

    A container finds its devices' names in $GPUS, and each as /dev/NAME, which reads like /dev/zero.
    """
    cluster.require("cluster-changes")
    machine = node_machine(cluster, node)
    plugin = DevicePlugin(resource, machine.name, [f"gpu-{number}" for number in range(count)])
    cluster.stand_in("a device plugin")
    cluster.api.note("note", f"ours: the device plugin for {resource}, whose GPUs are made up")
    vendor = f"kubematrix-{secrets.token_hex(4)}.test"

    def watch(_: Object) -> Iterator[Object]:
        failed: list[str] | None = []
        while failed is not None:
            health = dict.fromkeys(plugin.devices, "Healthy") | dict.fromkeys(failed, "Unhealthy")
            yield {"devices": [{"id": device, "health": state} for device, state in health.items()]}
            failed = plugin._reports.get()
        plugin._reports.put(None)  # for any other watch

    def grant(ids: list[str]) -> Object:
        plugin.allocations.append(ids)
        cdi_names = [f"{vendor}/gpu={name}" for name in ids]
        if plugin.delivery == "cdi":
            return {"cdi_devices": [{"name": name} for name in cdi_names]}
        if plugin.delivery == "cdi-annotation":
            return {"annotations": {f"cdi.k8s.io/{vendor}": ",".join(cdi_names)}}
        files = [{"container_path": f"/dev/{name}", "host_path": "/dev/zero", "permissions": "rw"} for name in ids]
        return {"env": {"GPUS": ",".join(ids)}, "devices": files}

    handlers: rpc.Handlers = [
        (_OPTIONS, lambda _: {}),
        (_WATCH, watch),
        (_ALLOCATE, lambda request: {"containers": [grant(wanted["ids"]) for wanted in request["containers"]]}),
    ]
    socket = f"kubematrix-{secrets.token_hex(4)}.sock"
    with described_by_cdi(machine, vendor, plugin.devices), rpc.serving(machine.path(f"{_FOLDER}/{socket}"), handlers):
        try:
            request = {"version": "v1beta1", "endpoint": socket, "resource": resource}
            rpc.call(machine.path(f"{_FOLDER}/kubelet.sock"), _REGISTER, request)
            cluster.until(
                f"{count} of {resource} to be allocatable",
                lambda: dig(cluster.get("Node", machine.name), "status.allocatable", {}),
                lambda allocatable: allocatable.get(resource) == str(count),
            )
            yield plugin
        finally:
            plugin._reports.put(None)
