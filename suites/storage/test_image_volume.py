import pytest

from kubematrix.parts.images import load_files_as_image
from kubematrix.testing import dig

from ..node import kubelet
from .volumes import mounting

OTHER = "localhost/kubematrix/volume:1"
SCRIPT = "touch /tmp/own; find /data -xdev -name own -o -name sh -o -name only-here; "
SCRIPT += "touch /data/new 2>&1; grep ' /data ' /proc/mounts"


@pytest.mark.behaviour(
    "storage/image-volume",
    gate="ImageVolume",
    alpha="1.31",
    default="1.35",
    stable="1.36",
    wants_node=True,
    uses=("volumes", "kubelet-api"),
    tags="core",
    docs=["https://kubernetes.io/docs/tasks/configure-pod-container/image-volumes/", "https://kep.k8s.io/4639"],
    seconds=2,
)
def test_image_volume(cluster, namespace, observed):
    """An image volume MUST show the image's files at its mount, read-only.

    It is beta in 1.33 and 1.34, but off by default until 1.35.
    """

    def pod(**image):
        return namespace.pod("reader", SCRIPT, **mounting({"image": {"reference": cluster.image, **image}}))

    stored = namespace.try_create(pod(), dry_run=True).require()["spec"]
    volumes = [volume for volume in dig(stored, "volumes", []) if volume["name"] == "data"]
    if not volumes:
        assert "data" not in [mount["name"] for mount in dig(stored, "containers[0].volumeMounts", [])]
        return observed.absent("the volume and its mount were silently dropped")
    if volumes == [{"name": "data", "emptyDir": {}}]:
        return observed.absent("the source was silently dropped, which left an emptyDir")
    assert dig(volumes, "[0].image.reference") == cluster.image
    assert dig(volumes, "[0].image.pullPolicy") in ("Always", "IfNotPresent")
    observed.present_so_far("node", "containerd-2")
    if kubelet.has_gate_off(cluster, kubelet.first_node(cluster), "ImageVolume"):
        return observed.absent("the API server keeps the volume, but the kubelet has the gate off")

    reference, expected = cluster.image, "/data/bin/sh"
    if cluster.disposable:  # so it can be given a second image
        load_files_as_image(cluster, OTHER, {"only-here": b"."})
        reference, expected = OTHER, "/data/only-here"
    namespace.create(pod(reference=reference, pullPolicy="IfNotPresent"))
    *files, refusal, mount = namespace.output_of("reader").splitlines()
    assert expected in files and "/data/tmp/own" not in files, f"the volume is not the image: {files}"
    assert "Read-only file system" in refusal
    assert "ro" in mount.split()[3].split(",")
    return observed.present()
