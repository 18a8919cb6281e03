import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from .volumes import bind_new_volume, mounting_claim

MANAGED = {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}


@pytest.mark.behaviour(
    "storage/csi-attach",
    needs=["controllers", "cluster-changes"],
    docs=["https://kubernetes.io/docs/concepts/storage/volumes/#csi", "https://kep.k8s.io/178"],
    seconds=4,
)
def test_csi_attach(cluster, namespace, observed):
    """A pod's CSI volume MUST get a VolumeAttachment to the pod's node, unless its driver needs none.

    Once that is reported as attached, the Node lists the volume, and when the pod goes, so does the attachment. No
    driver runs: the test gives the attacher's answer itself.
    """
    drivers = {name: f"{name}.{namespace.name}.test" for name in ("skipping", "attaching")}
    for name, driver in drivers.items():
        spec = {"attachRequired": name == "attaching"}
        cluster.create({"kind": "CSIDriver", "metadata": {"name": driver}, "spec": spec})

    with fake_nodes(cluster, namespace, annotations=MANAGED) as nodes:
        (node,) = nodes.names

        def attachments():
            return [found for found in cluster.list("VolumeAttachment") if found["spec"]["nodeName"] == node]

        volumes = {}
        for name, driver in drivers.items():
            volumes[name] = bind_new_volume(cluster, namespace, name, csi={"driver": driver, "volumeHandle": name})
            namespace.create(nodes.pod(name, **mounting_claim(name)))
            nodes.wait_bound(name)

        attachment = cluster.until("a VolumeAttachment", attachments)[0]
        source = {"persistentVolumeName": volumes["attaching"]}
        assert attachment["spec"] == {"attacher": drivers["attaching"], "nodeName": node, "source": source}
        name = attachment["metadata"]["name"]
        observed.note("ours: the answer that the volume is attached")
        cluster.patch("VolumeAttachment", name, {"status": {"attached": True}}, subresource="status")
        listed = f"kubernetes.io/csi/{drivers['attaching']}^attaching"
        cluster.wait(
            "Node",
            node,
            lambda found: listed in [entry["name"] for entry in dig(found, "status.volumesAttached", [])],
            "to list the volume",
        )
        # The other pod was bound first, so its attachment would be there by now.
        assert [found["metadata"]["name"] for found in attachments()] == [name]

        namespace.delete("Pod", "attaching", grace_seconds=0)
        cluster.wait_gone("VolumeAttachment", name)
    return observed.present()
