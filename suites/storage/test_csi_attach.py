import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from .volumes import MANAGED, bind_new_volume, mounting_claim


@pytest.mark.behaviour(
    "storage/csi-attach",
    needs=["controllers", "cluster-changes"],
    docs=["https://kubernetes.io/docs/concepts/storage/volumes/#csi", "https://kep.k8s.io/178"],
    seconds=4,
)
def test_csi_attach(cluster, namespace, observed):
    """A pod's CSI volume MUST get a VolumeAttachment to the pod's node, unless its driver needs none.

    Only once that is reported as attached, the Node lists the volume. When the pod goes, so does the attachment. No
    driver runs: the test gives the attacher's answer itself.
    """
    drivers = {name: f"{name}.{namespace.name}.test" for name in ("skipping", "unanswered", "attaching")}
    for name, driver in drivers.items():
        spec = {"attachRequired": name != "skipping"}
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

        both = cluster.until(
            "a VolumeAttachment for each volume that needs one", attachments, lambda found: len(found) > 1
        )
        (attachment,) = (found for found in both if found["spec"]["attacher"] == drivers["attaching"])
        source = {"persistentVolumeName": volumes["attaching"]}
        assert attachment["spec"] == {"attacher": drivers["attaching"], "nodeName": node, "source": source}
        name = attachment["metadata"]["name"]
        cluster.stand_in("the CSI attacher")
        cluster.patch("VolumeAttachment", name, {"status": {"attached": True}}, subresource="status")
        listed = f"kubernetes.io/csi/{drivers['attaching']}^attaching"
        listing = cluster.wait(
            "Node",
            node,
            lambda found: listed in [entry["name"] for entry in dig(found, "status.volumesAttached", [])],
            "to list the volume",
        )
        # The other pods were bound first, so whatever they bring about would be there by now.
        assert not any(entry["name"].endswith("^unanswered") for entry in listing["status"]["volumesAttached"]), (
            "the Node lists a volume that no attacher has answered for"
        )
        assert sorted(found["spec"]["attacher"] for found in attachments()) == [
            drivers["attaching"],
            drivers["unanswered"],
        ]

        namespace.delete("Pod", "attaching", grace_seconds=0)
        cluster.wait_gone("VolumeAttachment", name)
        for found in attachments():  # nobody else would remove it
            namespace.delete("Pod", "unanswered", grace_seconds=0)
            cluster.try_delete("VolumeAttachment", found["metadata"]["name"])
    return observed.present()
