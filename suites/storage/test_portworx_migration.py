import pytest

from kubematrix.testing import ObjectsWith

from .volumes import driverless, migrated_volume


@pytest.mark.behaviour(
    "storage/portworx-migration",
    gate="CSIMigrationPortworx",
    alpha="1.23",
    default="1.31",
    stable="1.33",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    affects=ObjectsWith("spec.portworxVolume", kind="PersistentVolume"),
    harm="may-stop",
    remedy="Install the CSI driver pxd.portworx.com first. It also takes over inline volumes and the in-tree classes.",
    docs="https://kep.k8s.io/2589",
    seconds=2,
)
def test_portworx_migration(cluster, namespace, observed):
    """A volume of the in-tree Portworx plugin MUST be handed over to the CSI driver pxd.portworx.com.

    The volumes are retained and never claimed, so nothing calls on Portworx.
    """

    def settled(name, provisioner, source):
        return migrated_volume(cluster, f"{namespace.name}-{name}", provisioner, source)

    control, driver = settled("control", "kubematrix.test/none", driverless(namespace))
    assert driver is None
    subject, driver = settled("portworx", "kubernetes.io/portworx-volume", {"portworxVolume": {"volumeID": "none"}})
    if driver is None:
        return observed.absent("the volume becomes Available as the in-tree plugin's")
    assert driver == "pxd.portworx.com"
    observed.affected(subject, control=control)
    return observed.present()
