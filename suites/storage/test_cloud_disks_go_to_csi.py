import pytest

from kubematrix.testing import ObjectsWith, dig

from ..samples import thing
from .volumes import driverless, migrated_volume

DISKS = {
    "aws-ebs": {"awsElasticBlockStore": {"volumeID": "vol-0"}},
    "gce-pd": {"gcePersistentDisk": {"pdName": "none"}},
    "azure-disk": {"azureDisk": {"kind": "Managed", "diskName": "none", "diskURI": "/subscriptions/none"}},
}


@pytest.mark.behaviour(
    "storage/cloud-disks-go-to-csi",
    default="1.23",
    covers=["CSIMigrationAWS", "CSIMigrationGCE", "CSIMigrationAzureDisk"],
    needs=["controllers", "cluster-changes", "flags"],
    breaking=True,
    affects=[
        ObjectsWith("provisioner", rf"kubernetes\.io/({'|'.join(DISKS)})", kind="StorageClass"),
        *(ObjectsWith(f"spec.{field}", kind="PersistentVolume") for source in DISKS.values() for field in source),
    ],
    harm="may-stop",
    remedy="Install the cloud's CSI driver first: nothing provisions or attaches without it.",
    docs="https://kep.k8s.io/1487",
)
def test_cloud_disks_go_to_csi(cluster, namespace, observed):
    """The claims and volumes of an in-tree cloud disk MUST be handed to that cloud's CSI driver.

    It runs only on a cluster of ours, which has no cloud provider and so can make no disk.
    """
    drivers = {"aws-ebs": "ebs.csi.aws.com", "gce-pd": "pd.csi.storage.gke.io", "azure-disk": "disk.csi.azure.com"}

    def handed_to(name, provisioner):
        made = cluster.create(thing("StorageClass", provisioner=provisioner)(namespace, f"{namespace.name}-{name}"))
        spec = {
            "storageClassName": made["metadata"]["name"],
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": "1Gi"}},
        }
        namespace.create(thing("PersistentVolumeClaim", spec=spec)(namespace, name))
        claim = namespace.wait(
            "PersistentVolumeClaim", name, lambda one: dig(one, "metadata.annotations"), "to be handed on"
        )
        return made, claim["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-provisioner"]

    control, own = handed_to("control", "kubematrix.test/none")
    assert own == "kubematrix.test/none"
    seen = dict(zip(drivers, (handed_to(name, f"kubernetes.io/{name}") for name in drivers), strict=True))
    if all(to == f"kubernetes.io/{name}" for name, (_, to) in seen.items()):
        return observed.absent("the in-tree plugins keep their claims")
    assert {name: to for name, (_, to) in seen.items()} == drivers
    observed.affected(*(made for made, _ in seen.values()), control=control)
    control, driver = migrated_volume(cluster, f"{namespace.name}-other", "kubematrix.test/none", driverless(namespace))
    assert driver is None
    for name, source in DISKS.items():
        volume, driver = migrated_volume(cluster, f"{namespace.name}-{name}-old", f"kubernetes.io/{name}", source)
        assert driver == drivers[name]
        observed.affected(volume, control=control)
    return observed.present()
