import pytest

from kubematrix.testing import dig

from ..tables import NEVER_SEEN
from .volumes import mounting

RESOURCES = {"resources": {"limits": {"cpu": "100m", "memory": "96Mi"}}}


def volume(size):
    return {"emptyDir": {"medium": "Memory", "sizeLimit": size}}


@pytest.mark.behaviour(
    "storage/memory-volume-resize",
    gate="InPlacePodVerticalScalingMemoryBackedVolumes",
    alpha="1.37",
    default="1.38",
    also_gates="InPlacePodVerticalScaling",
    needs="node",
    unverified=NEVER_SEEN,
    docs="https://kep.k8s.io/6030",
    seconds=4,
)
def test_memory_volume_resize(namespace, observed):
    """A resize of a memory-backed emptyDir's sizeLimit MUST change its size in the container, with no restart."""
    pod = namespace.pod("pod", **mounting(volume("17Mi")))
    pod["spec"]["containers"][0] |= RESOURCES
    namespace.start(pod)
    patch = {"spec": {"volumes": [{"name": "data", **volume("33Mi")}]}}
    resized = namespace.try_patch("Pod", "pod", patch, subresource="resize", style="strategic")
    if resized.status == 404 and "could not find the requested resource" in resized.message:
        return observed.absent("pods have no resize subresource")
    if resized.refused("spec", "mutable"):
        return observed.absent("a resize can't change a volume")
    if dig(resized.require(), "spec.volumes[0].emptyDir.sizeLimit") == "17Mi":
        return observed.absent("a resize ignores the volume")
    observed.present_so_far("cgroup-v2")

    def size():
        blocks, block_size = map(int, namespace.exec("pod", ["stat", "-f", "-c", "%b %S", "/data"]).stdout.split())
        return blocks * block_size

    namespace.until("the volume to have 33Mi", size, lambda found: found == 33 << 20)
    assert dig(namespace.wait_ready("pod"), "status.containerStatuses[0].restartCount") == 0
    return observed.present()
