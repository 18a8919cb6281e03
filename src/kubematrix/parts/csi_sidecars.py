"""Stand-ins for CSI's external-provisioner and external-resizer. A test learns nothing about those two from them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from kubematrix.parts.background import repeating
from kubematrix.parts.csi_driver import CsiDriver
from kubematrix.testing import Cluster, Namespace, Object, Reply, dig

__all__ = ["csi_sidecars"]

_VOLUMES = "/api/v1/persistentvolumes"
_ASKED_TO_PROVISION = "volume.beta.kubernetes.io/storage-provisioner"


def size_in_bytes(quantity: str) -> int:
    from kubernetes.utils.quantity import parse_quantity

    size: int = math.ceil(parse_quantity(quantity))  # type: ignore[no-untyped-call, unused-ignore]
    return size


@contextmanager
def csi_sidecars(
    cluster: Cluster, namespace: Namespace, driver: CsiDriver, *, largest: str = "8Gi", source: Object | None = None
) -> Iterator[None]:
    """Provisions, expands and reclaims the driver's volumes for one namespace. Growth past `largest` is infeasible.

    `source` holds further fields for each volume's `spec.csi`.
    """
    cluster.stand_in("the CSI sidecars")
    cluster.api.note("note", "ours: stand-ins for external-provisioner and external-resizer, which are not tested")
    sidecars = _Sidecars(cluster, namespace, driver, size_in_bytes(largest), source or {})
    try:
        with repeating("the stand-in CSI sidecars", sidecars.reconcile, 0.25):
            yield
    finally:
        sidecars.delete_volume_objects()


class _Sidecars:
    def __init__(self, cluster: Cluster, namespace: Namespace, driver: CsiDriver, largest: int, source: Object) -> None:
        self._api, self._driver, self._largest = cluster.api.quiet, driver, largest
        self._source = source
        self._claims = namespace.path("PersistentVolumeClaim")
        self._made: set[str] = set()

    def reconcile(self) -> None:
        for claim in self._api.get(self._claims).require()["items"]:
            name = f"pvc-{claim['metadata']['uid']}"
            if name in self._made:
                self._resize(claim, name)
            elif dig(claim, "metadata.annotations", {}).get(_ASKED_TO_PROVISION) == self._driver.name:
                self._provision(claim, name)
        for name in list(self._made):
            self._reclaim(name)

    def delete_volume_objects(self) -> None:
        """Each goes once its claim has."""
        for name in self._made:
            self._api.request("DELETE", f"{_VOLUMES}/{name}")

    def _provision(self, claim: Object, name: str) -> None:
        size, class_name = dig(claim, "spec.resources.requests.storage"), dig(claim, "spec.storageClassName")
        storage_class = self._api.get(f"/apis/storage.k8s.io/v1/storageclasses/{class_name}").require()
        self._driver.create_volume(name, size_in_bytes(size))
        on_node = {"key": "kubernetes.io/hostname", "operator": "In", "values": [self._driver.node]}
        spec = {
            "capacity": {"storage": size},
            "accessModes": claim["spec"]["accessModes"],
            "storageClassName": class_name,
            "persistentVolumeReclaimPolicy": storage_class["reclaimPolicy"],
            "claimRef": {key: claim["metadata"][key] for key in ("namespace", "name", "uid")},
            "csi": {"driver": self._driver.name, "volumeHandle": name, **self._source},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}},
        }
        metadata = {"name": name, "annotations": {"pv.kubernetes.io/provisioned-by": self._driver.name}}
        self._api.request("POST", _VOLUMES, {"metadata": metadata, "spec": spec}).require()
        self._made.add(name)

    def _resize(self, claim: Object, name: str) -> None:
        wanted = dig(claim, "spec.resources.requests.storage")
        size = size_in_bytes(wanted)
        if dig(claim, "status.phase") != "Bound" or size <= size_in_bytes(dig(claim, "status.capacity.storage")):
            return
        feasible = size <= self._largest
        state = "NodeResizePending" if feasible else "ControllerResizeInfeasible"
        condition = {"type": "FileSystemResizePending" if feasible else "Resizing", "status": "True"}
        volume = self._api.get(f"{_VOLUMES}/{name}").require()
        if size <= size_in_bytes(dig(volume, "spec.capacity.storage")):
            return  # the rest is the kubelet's
        # The status comes first: a kubelet that saw the larger volume without it would not expand it.
        status = {
            "conditions": [condition],
            "allocatedResources": {"storage": wanted},
            "allocatedResourceStatuses": {"storage": state},
        }
        recorded = self._patch(f"{self._claims}/{claim['metadata']['name']}/status", {"status": status})
        if recorded.ok and feasible:
            self._patch(f"{_VOLUMES}/{name}", {"spec": {"capacity": {"storage": wanted}}})

    def _reclaim(self, name: str) -> None:
        volume = self._api.get(f"{_VOLUMES}/{name}").body
        if dig(volume, "status.phase") == "Released" and dig(volume, "spec.persistentVolumeReclaimPolicy") == "Delete":
            self._driver.delete_volume(name)
            self._api.request("DELETE", f"{_VOLUMES}/{name}")
            self._made.remove(name)

    def _patch(self, path: str, patch: Object) -> Reply:
        reply = self._api.request("PATCH", path, patch, content_type="application/merge-patch+json")
        if reply.status != 404:
            reply.require()
        return reply
