import pytest

from kubematrix.parts.csi_driver import csi_driver
from kubematrix.parts.csi_sidecars import csi_sidecars
from kubematrix.testing import dig, has_condition

from .volumes import bind_new_volume, mounting_claim, wait_bound

KIND = "PersistentVolumeClaim"
FIELD = "spec.resources.requests.storage"


def request(namespace, claim, size):
    return namespace.try_patch(KIND, claim, {"spec": {"resources": {"requests": {"storage": size}}}})


@pytest.mark.behaviour(
    "storage/recover-volume-expansion",
    gate="RecoverVolumeExpansionFailure",
    alpha="1.23",
    default="1.32",
    stable="1.34",
    needs=["controllers", "cluster-changes"],
    wants_node=True,
    follows="control-plane",
    docs=[
        "https://kubernetes.io/docs/concepts/storage/persistent-volumes/#recovering-from-failure-when-expanding-volumes",
        "https://kep.k8s.io/1790",
    ],
    seconds=10,
)
def test_recover_volume_expansion(cluster, namespace, observed):
    """After an expansion that can't be met, a claim MUST take a smaller request above its capacity, and grow to it.

    Release notes list this under 1.34, where it became stable; it is on from 1.32. The API server and the kubelet are
    under test. The driver is ours, and so is the stand-in for external-resizer, about which this says nothing.
    """
    expandable = {"provisioner": "nobody.test/x", "allowVolumeExpansion": True}
    cluster.create({"kind": "StorageClass", "metadata": {"name": f"{namespace.name}-static"}, **expandable})
    bind_new_volume(cluster, namespace, "static", csi={"driver": "nobody.test", "volumeHandle": namespace.name})
    request(namespace, "static", "10Gi").require()
    lowered = request(namespace, "static", "5Gi")
    if lowered.refused(FIELD, "can not be less than previous value"):
        return observed.absent("a request can't be lowered")
    lowered.require()
    assert request(namespace, "static", "1Gi").refused(FIELD, "can not be less than status.capacity")
    observed.present_so_far("node", "machines")

    with csi_driver(cluster, namespace) as driver, csi_sidecars(cluster, namespace, driver, largest="8Gi"):
        namespace.create("storage/claim.yaml", name="data", storage_class=driver.name)
        wait_bound(namespace, "data")
        request(namespace, "data", "10Gi").require()
        namespace.wait(KIND, "data", lambda claim: has_condition(claim, "Resizing"), "to be stuck resizing")
        request(namespace, "data", "5Gi").require()
        namespace.wait(KIND, "data", lambda claim: has_condition(claim, "FileSystemResizePending"), "to await the node")

        namespace.start(namespace.pod("user", **mounting_claim("data")))
        namespace.wait(
            KIND,
            "data",
            lambda claim: dig(claim, "status.capacity.storage") == "5Gi",
            "to be grown by the kubelet",
            seconds=150,
        )
        blocks, block_size = map(int, namespace.exec("user", ["stat", "-f", "-c", "%b %S", "/data"]).stdout.split())
        assert blocks * block_size == 5 << 30
    return observed.present()
