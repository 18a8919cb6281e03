import pytest

from ...samples import NO_NODE
from ..verbs import take_the_verbs
from .absence import is_unserved

GROUP = "storage.k8s.io"
DRIVER = "none.kubematrix.test"
MARKER = {
    "uses": "watches",
    "docs": "https://kubernetes.io/docs/reference/kubernetes-api/config-and-storage-resources/",
}


@pytest.mark.behaviour("core/storage-verbs", needs="cluster-changes", seconds=2, **MARKER)
def test_storage_verbs(cluster, namespace, observed):
    """StorageClass, CSIDriver, CSINode and VolumeAttachment MUST take the verbs, and a pod keep its inline CSI volume.

    A StorageClass refuses a new provisioner.
    """
    storage = {
        "kind": "StorageClass",
        "provisioner": DRIVER,
        "parameters": {"speed": "slow"},
        "reclaimPolicy": "Retain",
    }
    take_the_verbs(cluster, namespace, storage, change={"allowVolumeExpansion": True})
    cluster.create(storage | {"metadata": {"name": namespace.name}})
    reply = cluster.try_patch("StorageClass", namespace.name, {"provisioner": f"other.{DRIVER}"})
    assert reply.refused("provisioner"), f"a StorageClass should keep its provisioner, but: {reply}"

    spec = {"podInfoOnMount": True, "volumeLifecycleModes": ["Ephemeral"]}
    take_the_verbs(cluster, namespace, {"kind": "CSIDriver", "spec": spec})

    drivers = [{"name": name, "nodeID": "none"} for name in (DRIVER, f"other.{DRIVER}")]
    node = {"kind": "CSINode", "spec": {"drivers": drivers[:1]}}
    take_the_verbs(cluster, namespace, node, change={"spec": {"drivers": drivers}})

    spec = {"attacher": DRIVER, "nodeName": namespace.name, "source": {"persistentVolumeName": namespace.name}}
    statuses = [{"attachmentMetadata": {"step": step}} for step in ("put", "patched")]
    take_the_verbs(cluster, namespace, {"kind": "VolumeAttachment", "spec": spec}, statuses=statuses)

    volume = {"name": "inline", "csi": {"driver": DRIVER, "readOnly": True, "volumeAttributes": {"speed": "slow"}}}
    namespace.create(namespace.pod("inline", nodeSelector=NO_NODE, volumes=[volume]))
    namespace.patch("Pod", "inline", {"metadata": {"annotations": {"kubematrix.test/step": "patched"}}})
    volumes = namespace.get("Pod", "inline")["spec"].get("volumes", [])
    assert volume in volumes, f"a pod should keep its inline volume {volume}, but has {volumes}"
    namespace.delete("Pod", "inline")
    return observed.present()


@pytest.mark.behaviour("core/storage-verbs-capacity", default="1.21", seconds=1, **MARKER)
def test_capacity_verbs(cluster, namespace, observed):
    """CSIStorageCapacity MUST take the verbs, in a version later than the alpha."""
    if is_unserved(cluster, GROUP, ("v1", "v1beta1"), "csistoragecapacities"):
        return observed.absent("CSIStorageCapacity is not served")
    manifest = {"kind": "CSIStorageCapacity", "storageClassName": namespace.name, "capacity": "41Mi"}
    take_the_verbs(cluster, namespace, manifest, change={"capacity": "43Mi"})
    return observed.present()


@pytest.mark.behaviour(
    "core/storage-verbs-attributes-class", default="1.34", needs="cluster-changes", seconds=1, **MARKER
)
def test_attributes_class_verbs(cluster, namespace, observed):
    """VolumeAttributesClass MUST take the verbs in storage.k8s.io/v1."""
    if is_unserved(cluster, GROUP, ("v1",), "volumeattributesclasses"):
        return observed.absent("VolumeAttributesClass is not served in v1")

    def release(name):
        if not cluster.offers("controllers"):
            cluster.try_patch("VolumeAttributesClass", name, {"metadata": {"finalizers": None}})

    manifest = {"kind": "VolumeAttributesClass", "driverName": DRIVER, "parameters": {"speed": "slow"}}
    take_the_verbs(cluster, namespace, manifest, release=release)
    return observed.present()
