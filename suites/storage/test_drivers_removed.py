import pytest

from kubematrix.testing import ObjectsWith

from ..tables import row


def removed(id, default, drivers, remedy):
    names = drivers.split()
    return row(
        id,
        f"A claim on a class of the in-tree provisioner {' or '.join(names)} MUST find no volume plugin.",
        default,
        names,
        affects=ObjectsWith("provisioner", rf"kubernetes\.io/({'|'.join(names)})", kind="StorageClass"),
        harm="stops",
        remedy=remedy,
        needs=["controllers", "cluster-changes"],
    )


ROWS = [
    removed("storage/scaleio-removed", "1.22", "scaleio", "Move the data to the vendor's CSI driver."),
    removed(
        "storage/flocker-quobyte-storageos-removed",
        "1.25",
        "flocker quobyte storageos",
        "Move the data to a CSI driver.",
    ),
    removed(
        "storage/glusterfs-removed", "1.26", "glusterfs", "Move the data, or mount it through NFS or a CSI driver."
    ),
    removed("storage/rbd-removed", "1.31", "rbd", "Redeploy on Ceph's CSI driver. There is no migration."),
]


@pytest.mark.parametrize("drivers", ROWS)
def test_driver_removed(cluster, namespace, observed, drivers):
    """The class has only an invented parameter, which a plugin refuses before it connects to anything.

    The control is a provisioner outside Kubernetes, for which a claim waits.
    """

    def verdict(name, provisioner):
        metadata = {"name": f"{namespace.name}-{name}"}
        made = cluster.create(
            {"kind": "StorageClass", "metadata": metadata, "provisioner": provisioner, "parameters": {"invented": "x"}}
        )
        spec = {"storageClassName": metadata["name"], "accessModes": ["ReadWriteOnce"]}
        spec["resources"] = {"requests": {"storage": "1Gi"}}
        namespace.create({"kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": spec})

        def answers():  # "not found" is the class, which the controller has yet to see
            return [
                f"{one['reason']}: {one['message']}"
                for one in namespace.events(name)
                if "not found" not in one["message"]
            ]

        return made, namespace.until(f"an event about the claim on {provisioner}", answers)[0]

    control, said = verdict("control", "kubematrix.test/none")
    assert said.startswith("ExternalProvisioning"), said
    seen = [verdict(name, f"kubernetes.io/{name}") for name in drivers]
    assert all(said.startswith("ProvisioningFailed") for _, said in seen), seen
    if all("Failed to provision volume with StorageClass" in said for _, said in seen):
        return observed.absent("the plugin itself refuses the class's parameters")
    assert all("no volume plugin matched" in said for _, said in seen), seen
    observed.affected(*(made for made, _ in seen), control=control)
    return observed.present()
