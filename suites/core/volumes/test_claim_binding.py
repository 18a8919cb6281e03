import pytest

from kubematrix.testing import dig

from ...storage.volumes import CLAIM, driverless
from ..verbs import take_the_verbs

VOLUME = "PersistentVolume"
# Only one suits a claim of 2Gi that is to be written.
VOLUMES = {"small": ("1Gi", "ReadWriteOnce"), "read-only": ("2Gi", "ReadOnlyMany"), "fitting": ("3Gi", "ReadWriteOnce")}


def volume(namespace, storage_class, size, mode):
    spec = {"storageClassName": storage_class, "capacity": {"storage": size}, "accessModes": [mode]}
    return {"kind": VOLUME, "spec": spec | driverless(namespace)}


def claim(storage_class, size):
    spec = {"storageClassName": storage_class, "resources": {"requests": {"storage": size}}}
    return {"kind": CLAIM, "spec": spec | {"accessModes": ["ReadWriteOnce"]}}


def resizing(status):
    return {"conditions": [{"type": "Resizing", "status": status, "reason": "SetByATest"}]}


@pytest.mark.behaviour(
    "core/claim-binding",
    needs=["controllers", "cluster-changes"],
    uses="watches",
    docs="https://kubernetes.io/docs/concepts/storage/persistent-volumes/#binding",
    seconds=4,
)
def test_claim_binding(cluster, namespace, observed):
    """PersistentVolumes and claims MUST take the verbs, and a claim and the volume that fits it MUST be bound together.

    A claim that is larger than every volume stays Pending. No StorageClass has their class's name, so nothing is
    provisioned, and no other claim takes the volumes.
    """

    def wait_phase(objects, kind, name, phase):
        return objects.wait(kind, name, lambda found: dig(found, "status.phase") == phase, f"to be {phase}", seconds=45)

    own = namespace.name
    for name, (size, mode) in VOLUMES.items():
        cluster.create(volume(namespace, own, size, mode) | {"metadata": {"name": f"{own}-{name}"}})
    for name in VOLUMES:
        wait_phase(cluster, VOLUME, f"{own}-{name}", "Available")
    namespace.create(claim(own, "4Gi") | {"metadata": {"name": "too-large"}})  # first, so it has the first choice
    namespace.create(claim(own, "2Gi") | {"metadata": {"name": "modest"}})

    bound = wait_phase(namespace, CLAIM, "modest", "Bound")
    seen, expected = (bound["spec"].get("volumeName"), dig(bound, "status.capacity.storage")), (f"{own}-fitting", "3Gi")
    assert seen == expected, f"the claim should have the volume and the capacity {expected}, but has {seen}"
    reference = dig(wait_phase(cluster, VOLUME, f"{own}-fitting", "Bound"), "spec.claimRef", {})
    expected = {field: bound["metadata"][field] for field in ("namespace", "name", "uid")}
    assert reference.items() >= expected.items(), f"the volume should name the claim {expected}, but names {reference}"
    large = namespace.get(CLAIM, "too-large")
    seen = dig(large, "status.phase"), large["spec"].get("volumeName")
    assert seen == ("Pending", None), f"a claim larger than every volume should stay Pending without one, but is {seen}"

    take_the_verbs(
        cluster,
        namespace,
        volume(namespace, f"{own}-unclaimed", "1Gi", "ReadWriteOnce"),
        change={"spec": {"mountOptions": ["noatime"]}},
        statuses=({"message": "replaced by a test"}, {"reason": "PatchedByATest"}),
    )
    take_the_verbs(cluster, namespace, claim(f"{own}-empty", "1Gi"), statuses=(resizing("True"), resizing("False")))
    return observed.present()
