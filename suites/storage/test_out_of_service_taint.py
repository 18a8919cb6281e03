import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from .volumes import MANAGED, bind_new_volume, driverless, mounting_claim

OUT_OF_SERVICE = {"key": "node.kubernetes.io/out-of-service", "value": "nodeshutdown", "effect": "NoExecute"}


@pytest.mark.behaviour(
    "storage/out-of-service-taint",
    gate="NodeOutOfServiceVolumeDetach",
    alpha="1.24",
    default="1.26",
    stable="1.28",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/2268",
    seconds=60,
)
def test_out_of_service_taint(cluster, namespace, observed):
    """On an unready node that is tainted out-of-service, a pod MUST be removed and its volume detached, though in use.

    The control is an unready node without the taint. The collector of pods shows that it has made its rounds by
    removing one whose node doesn't exist, which takes it up to a minute.
    """
    cluster.stand_in("the CSI attacher")
    # A zone of their own, so that their failure slows down the evictions of no real one.
    zone = {"topology.kubernetes.io/zone": namespace.name}
    with fake_nodes(cluster, namespace, 2, annotations=MANAGED, labels=zone) as nodes:
        places = dict(zip(("control", "subject"), nodes.names, strict=True))

        def attachments(name):
            return [
                one["metadata"]["name"]
                for one in cluster.list("VolumeAttachment")
                if one["spec"]["nodeName"] == places[name]
            ]

        try:
            for name, node in places.items():
                source = driverless(namespace, name)
                bind_new_volume(cluster, namespace, name, **source)
                in_use = ["kubernetes.io/csi/{driver}^{volumeHandle}".format_map(source["csi"])]
                namespace.create(nodes.pod(name, **mounting_claim(name, nodeName=node)))
                (attachment,) = cluster.until("a VolumeAttachment", lambda name=name: attachments(name), judged=False)
                cluster.patch("VolumeAttachment", attachment, {"status": {"attached": True}}, subresource="status")
                cluster.wait(
                    "Node", node, lambda found: dig(found, "status.volumesAttached"), "to list it", judged=False
                )
                cluster.patch("Node", node, {"status": {"volumesInUse": in_use}}, subresource="status")
                nodes.mark_not_ready(node)

            namespace.delete("Pod", "control")
            # The node controller writes all of a node's taints at once, and could undo ours if we went first.
            cluster.wait(
                "Node",
                places["subject"],
                lambda found: len(found["spec"]["taints"]) > 1,
                "to be tainted as unready",
                judged=False,
            )
            cluster.patch(
                "Node",
                places["subject"],
                [{"op": "add", "path": "/spec/taints/-", "value": OUT_OF_SERVICE}],
                style="json",
            )
            namespace.until(
                "the pod to be evicted",
                lambda: namespace.find("Pod", "subject"),
                lambda pod: not pod or dig(pod, "metadata.deletionTimestamp"),
            )
            namespace.create(nodes.pod("orphan", nodeName=f"{namespace.name}-none"))
            left = namespace.until(
                "the collector to remove a pod",
                lambda: {pod["metadata"]["name"] for pod in namespace.list("Pod")},
                lambda names: not {"subject", "orphan"} <= names,
                seconds=150,
            )
            assert "control" in left, "a pod was removed from a node without the taint"
            if "subject" in left:
                assert attachments("subject")
                return observed.absent("the pod stays Terminating, and its volume attached")

            namespace.delete("Pod", "control", grace_seconds=0)
            cluster.until("the volume to be detached", lambda: attachments("subject"), lambda found: not found)
            assert attachments("control"), "a volume in use was detached from a node without the taint"
            return observed.present()
        finally:
            for name in (*places, "orphan"):
                namespace.try_delete("Pod", name, grace_seconds=0)
            for name in places:
                for attachment in attachments(name):
                    cluster.try_delete("VolumeAttachment", attachment)
