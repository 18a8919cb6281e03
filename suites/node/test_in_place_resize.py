import pytest

from . import resizing


@pytest.mark.behaviour(
    "node/in-place-resize",
    default="1.33",
    stable="1.35",
    covers="InPlacePodVerticalScaling",
    needs="node",
    breaking=True,
    remedy="Users of the alpha: resize through the subresource `resize`, and read conditions for status.resize.",
    docs="https://kep.k8s.io/1287",
    seconds=6,
)
def test_in_place_resize(namespace, observed):
    """A patch of pods/resize MUST raise a running container's memory limit, with no restart."""

    def limit():
        files = "/sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes"
        return namespace.exec("a", f"cat {files} 2>/dev/null").stdout.strip()

    def sized(mebibytes):
        return {"resources": {"requests": {"memory": "16Mi"}, "limits": {"memory": f"{mebibytes}Mi"}}}

    namespace.start(namespace.pod("a", container=sized(48), restartPolicy="Always"))
    assert limit() == str(48 * 2**20)
    assert namespace.exec("a", "touch /tmp/mark").ok
    patch = {"spec": {"containers": [{"name": "main", **sized(72)}]}}
    reply = namespace.try_patch("Pod", "a", patch, subresource="resize", style="strategic")
    if reply.status == 404:
        return observed.absent("there is no such subresource")
    if reply.refused("spec", "without support for resize"):
        return observed.absent(resizing.OLD_NODE)
    reply.require()
    namespace.until("the container's limit to follow", limit, lambda found: found == str(72 * 2**20))
    assert namespace.exec("a", "test -e /tmp/mark").ok, "it is a new container"
    return observed.present()
