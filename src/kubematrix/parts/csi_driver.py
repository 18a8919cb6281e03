"""A CSI driver for a real kubelet. Each volume is a tmpfs on one node, so its size is enforced and can grow."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType

from kubematrix.parts import rpc
from kubematrix.parts.kubelet_plugins import delete_pods, node_machine, registered
from kubematrix.testing import Cluster, Machine, Namespace, Object, dig

__all__ = ["CsiDriver", "csi_driver"]

_INFO = rpc.Method("/csi.v1.Node/NodeGetInfo", {}, {"node_id": (1, str), "max_volumes": (2, int)})
_CAPABILITIES = rpc.Method(
    "/csi.v1.Node/NodeGetCapabilities", {}, {"capabilities": (1, [{"rpc": (1, {"type": (1, int)})}])}
)
_PUBLISH = rpc.Method(
    "/csi.v1.Node/NodePublishVolume",
    {
        "volume": (1, str),
        "target": (4, str),
        "capability": (5, {"mount": (2, {"flags": (2, [str]), "group": (3, str)})}),
        "secrets": (7, rpc.MapOf(str)),
        "context": (8, rpc.MapOf(str)),
    },
    {},
)
_UNPUBLISH = rpc.Method("/csi.v1.Node/NodeUnpublishVolume", {"volume": (1, str), "target": (2, str)}, {})
_EXPAND = rpc.Method(
    "/csi.v1.Node/NodeExpandVolume",
    {"volume": (1, str), "capacity": (3, {"required": (1, int)}), "secrets": (6, rpc.MapOf(str))},
    {"bytes": (1, int)},
)
_CAN_EXPAND, _APPLIES_GROUP = 3, 6
_REMOUNT = 0x20


class CsiDriver:
    def __init__(self, name: str, machine: Machine) -> None:
        self.name = name
        """Of the driver, and of its StorageClass."""
        self.node = machine.name
        self.volumes: dict[str, int] = {}
        """Each volume's size in bytes."""
        self.calls: list[tuple[str, str]] = []
        """What the kubelet asked for: ("publish", "unpublish" or "expand", the volume)."""
        self.published: list[Object] = []
        """Each request to publish: its `volume`, `context`, `secrets`, and the mount's `flags` and `group`."""
        self.expanded: list[Object] = []
        """Each request to expand: its `volume` and `secrets`."""
        self.max_volumes = 0
        """The limit that it reports when the kubelet next asks. 0 is none."""
        self.claims_mount_group = False
        """Whether it claims VOLUME_MOUNT_GROUP. It changes no file's group either way."""
        self._machine, self._folder = machine, f"/var/lib/{name}"

    def create_volume(self, volume: str, size: int) -> None:
        folder = f"{self._folder}/{volume}"
        self._machine.path(folder).mkdir(parents=True)
        self._on_node(lambda linux: linux.mount(volume, folder, "tmpfs", options=f"size={size},mode=777"))
        self.volumes[volume] = size

    def delete_volume(self, volume: str) -> None:
        self._unmount(f"{self._folder}/{volume}")
        del self.volumes[volume]

    def _capabilities(self, _: Object) -> Object:
        claimed = [_CAN_EXPAND, *([_APPLIES_GROUP] if self.claims_mount_group else [])]
        return {"capabilities": [{"rpc": {"type": capability}} for capability in claimed]}

    def _publish(self, request: Object) -> Object:
        volume, target = request["volume"], request["target"]
        if volume not in self.volumes:
            raise LookupError(f"there is no volume {volume}")
        if not self._is_mounted(target):
            self._machine.path(target).mkdir(exist_ok=True)
            self._on_node(lambda linux: linux.mount(f"{self._folder}/{volume}", target, flags=linux.BIND))
        self.published.append(
            {key: request[key] for key in ("volume", "context", "secrets")} | request["capability"]["mount"]
        )
        self.calls.append(("publish", volume))
        return {}

    def _unpublish(self, request: Object) -> Object:
        self._unmount(request["target"])
        self.calls.append(("unpublish", request["volume"]))
        return {}

    def _expand(self, request: Object) -> Object:
        volume = request["volume"]
        size = max(self.volumes[volume], request["capacity"]["required"])
        self._on_node(lambda linux: linux.mount("", f"{self._folder}/{volume}", flags=_REMOUNT, options=f"size={size}"))
        self.volumes[volume] = size
        self.expanded.append({"volume": volume, "secrets": request["secrets"]})
        self.calls.append(("expand", volume))
        return {"bytes": size}

    def _remove_everything(self) -> None:
        for volume in list(self.volumes):
            self.delete_volume(volume)
        shutil.rmtree(self._machine.path(self._folder), ignore_errors=True)

    def _is_mounted(self, folder: str) -> bool:
        path = self._machine.path(folder)
        return path.exists() and path.stat().st_dev != path.parent.stat().st_dev

    def _unmount(self, folder: str) -> None:
        if self._is_mounted(folder):
            self._on_node(lambda linux: linux.unmount(folder))
        with suppress(FileNotFoundError):
            self._machine.path(folder).rmdir()

    def _on_node(self, action: Callable[[ModuleType], None]) -> None:
        """Runs `action` in the node's mount namespace, and hands it the system calls, which only Linux can import."""
        from kubematrix.backends.native.sandbox import linux

        def act() -> None:
            linux.unshare("mnt")  # a thread can enter a mount namespace only once its root is its own
            linux.enter(self._machine.pid, "mnt")
            action(linux)

        with ThreadPoolExecutor(1) as thread:
            thread.submit(act).result()


@contextmanager
def csi_driver(
    cluster: Cluster, namespace: Namespace, *, node: str | None = None, spec: Object | None = None
) -> Iterator[CsiDriver]:
    """Registers the driver with one kubelet, and makes its CSIDriver and a StorageClass that allows expansion.

    `spec` holds further fields of the CSIDriver. Claims are served only within `csi_sidecars`. At the end, the
    namespace's pods that have claims are deleted.
    """
    cluster.require("cluster-changes")
    machine = node_machine(cluster, node)
    driver = CsiDriver(f"csi.{namespace.name}.test", machine)
    cluster.stand_in("a CSI driver")
    cluster.api.note("note", f"ours: the CSI driver {driver.name}")
    handlers: rpc.Handlers = [
        (_INFO, lambda _: {"node_id": machine.name, "max_volumes": driver.max_volumes}),
        (_CAPABILITIES, driver._capabilities),
        (_PUBLISH, driver._publish),
        (_UNPUBLISH, driver._unpublish),
        (_EXPAND, driver._expand),
    ]
    metadata = {"name": driver.name}
    cluster.create({"kind": "CSIDriver", "metadata": metadata, "spec": {"attachRequired": False, **(spec or {})}})
    cluster.create(
        {"kind": "StorageClass", "metadata": metadata, "provisioner": driver.name, "allowVolumeExpansion": True}
    )
    with ExitStack() as stack:
        stack.callback(driver._remove_everything)
        stack.enter_context(registered(cluster, machine, "CSIPlugin", driver.name, ["1.0.0"], handlers))
        stack.callback(delete_pods, namespace, _has_claims)
        yield driver


def _has_claims(pod: Object) -> bool:
    return any("persistentVolumeClaim" in volume or "ephemeral" in volume for volume in dig(pod, "spec.volumes", []))
