import pytest

from kubematrix.testing import dig

from .volumes import CLAIM, claim_of, driverless, new_volume, wait_bound

KIND = "VolumeAttributesClass"


@pytest.mark.behaviour(
    "storage/volume-attributes-class",
    gate=KIND,
    alpha="1.32",
    default="1.34",
    stable="1.34",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/3751",
    seconds=4,
)
def test_volume_attributes_class(cluster, namespace, observed):
    """A claim MUST bind only to a volume of its VolumeAttributesClass, which MUST outlive its deletion while in use.

    The gate came in 1.29, the matching in 1.31, and the protection in 1.32. A volume of no class would fit the claim
    more closely. Changing a volume's class is the work of external-resizer and the driver, and is not tested.
    """
    gold, unused = f"{namespace.name}-gold", f"{namespace.name}-unused"
    named = {"volumeAttributesClassName": gold}
    for name, spec in (("plain", {}), ("gilded", named | {"capacity": {"storage": "2Gi"}})):
        new_volume(
            cluster, f"{namespace.name}-{name}", storageClassName=namespace.name, **driverless(namespace, name), **spec
        )
    namespace.create(claim_of(namespace, "data", namespace.name, **named))
    spec = wait_bound(namespace, "data")["spec"]
    if spec["volumeName"] == f"{namespace.name}-plain":
        fate = "ignored" if dig(spec, "volumeAttributesClassName") else "dropped"
        return observed.absent(f"the claim's class is {fate}, and it binds to any volume")
    assert spec["volumeName"] == f"{namespace.name}-gilded"

    for name in (gold, unused):
        attributes = {"driverName": f"{namespace.name}.test", "parameters": {"iops": "7000"}}
        cluster.create({"kind": KIND, "metadata": {"name": name}, **attributes})
    for name in (gold, unused):
        cluster.delete(KIND, name)
    cluster.wait_gone(KIND, unused)
    if not cluster.find(KIND, gold):
        return observed.absent("a class can be deleted while it is in use")
    namespace.delete(CLAIM, "data")
    cluster.delete("PersistentVolume", spec["volumeName"])
    cluster.wait_gone(KIND, gold)
    return observed.present()
