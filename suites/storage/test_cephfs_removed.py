import pytest

from kubematrix.testing import ObjectsWith, PodsWith

from .volumes import bind_new_volume, mount_failures, mounting, mounting_claim


@pytest.mark.behaviour(
    "storage/cephfs-removed",
    default="1.31",
    needs=["controllers", "node", "cluster-changes"],
    follows="node",
    breaking=True,
    affects=[PodsWith("volumes[].cephfs"), ObjectsWith("spec.cephfs", kind="PersistentVolume")],
    harm="stops",
    remedy="Redeploy on Ceph's CSI driver. Such pods and volumes are still accepted, but never mount.",
    docs="https://kubernetes.io/docs/concepts/storage/volumes/#cephfs",
    seconds=5,
)
def test_cephfs_removed(cluster, namespace, observed):
    """The kubelet MUST find no plugin for a cephfs volume, in a pod or in a PersistentVolume.

    The volume's Secret doesn't exist, so a plugin gives up before it connects to anything.
    """
    source = {"cephfs": {"monitors": ["127.0.0.1:1"], "secretRef": {"name": "missing"}}}
    volume = bind_new_volume(cluster, namespace, "data", **source)
    inline = namespace.create(namespace.pod("inline", "true", **mounting(source)))
    namespace.create(namespace.pod("claiming", "true", **mounting_claim("data")))
    control = namespace.create(namespace.pod("control", "true", **mounting({"emptyDir": {}})))
    namespace.output_of("control")
    said = [mount_failures(namespace, pod) for pod in ("inline", "claiming")]
    if all("couldn't get secret" in one.lower() for one in said):
        return observed.absent("the plugin looks for its Secret")
    assert all("no volume plugin matched" in one for one in said), said
    observed.affected(inline, cluster.get("PersistentVolume", volume), control=control)
    return observed.present()
