import tempfile
from pathlib import Path

import pytest

from .processes import find_process
from .volumes import bind_new_volume

PROVISIONED = {"pv.kubernetes.io/provisioned-by": "kubernetes.io/host-path"}
FINALIZER = "kubernetes.io/pv-controller"


@pytest.mark.behaviour(
    "storage/honor-pv-reclaim-policy",
    gate="HonorPVReclaimPolicy",
    alpha="1.24",
    default="1.31",
    stable="1.33",
    needs=["controllers", "machines", "cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/storage/persistent-volumes/#persistentvolume-deletion-protection-finalizer",
        "https://kep.k8s.io/2644",
    ],
    breaking=True,
    remedy="Set the policy Retain on volumes whose storage must outlive their deletion.",
    seconds=15,
)
def test_honor_pv_reclaim_policy(cluster, namespace, observed):
    """With the policy Delete, a volume's storage MUST be deleted even if the volume is deleted before its claim.

    Release notes list this under 1.33, where it became stable; it is on from 1.31. For CSI volumes the change lies in
    external-provisioner, so this uses a hostPath volume, which the controller manager deletes itself. The gate came in
    1.23 for CSI alone. The control is a volume that is deleted in the usual order.
    """
    process, _ = find_process(cluster.machine(), "kube-controller-manager")

    def storage_for(claim, parent):
        folder = Path(parent, claim)
        folder.mkdir()
        (folder / "data").touch()
        source = {"path": f"/tmp/{folder.parent.name}/{claim}"}  # the controller deletes nothing outside its /tmp
        return folder, bind_new_volume(
            cluster, namespace, claim, PROVISIONED, hostPath=source, persistentVolumeReclaimPolicy="Delete"
        )

    with tempfile.TemporaryDirectory(prefix=f"{namespace.name}-", dir=process / "root/tmp") as parent:
        folder, volume = storage_for("early", parent)
        control_folder, control = storage_for("control", parent)
        finalizers = cluster.get("PersistentVolume", volume)["metadata"]["finalizers"]
        cluster.delete("PersistentVolume", volume)
        namespace.delete("PersistentVolumeClaim", "early")
        cluster.wait_gone("PersistentVolume", volume)

        namespace.delete("PersistentVolumeClaim", "control")
        cluster.wait_gone("PersistentVolume", control)
        assert not control_folder.exists(), "the storage stayed even in the usual order"
        leaked = (folder / "data").exists()

    if FINALIZER not in finalizers:
        # 1.17 may still delete the storage, but nothing holds the volume's object until it has.
        assert leaked or not cluster.version.at_least("1.18"), "the storage was deleted, though no finalizer held it"
        return observed.absent(f"no finalizer held the volume, and its storage {'stayed' if leaked else 'went anyway'}")
    assert not leaked, "the storage was left behind, in spite of the finalizer"
    return observed.present()
