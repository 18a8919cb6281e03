import pytest

from . import resizing
from .pod_level import MIB


@pytest.mark.behaviour(
    "node/resize-memory-down",
    default="1.34",
    also_gates="InPlacePodVerticalScaling",
    needs="node",
    uses="kubelet-api",
    tags="core",
    follows="control-plane",  # the kubelet of 1.33 can do it already
    docs=resizing.DOCS,
    seconds=8,
)
def test_resize_memory_down(namespace, observed):
    """A patch of pods/resize MUST lower an idle container's memory limit, with no restart."""

    def sized(mebibytes):
        return {"resources": {"requests": {"memory": "16Mi"}, "limits": {"memory": f"{mebibytes}Mi"}}}

    def limit():
        return resizing.memory_limit(namespace, "a")

    namespace.start(namespace.pod("a", container=sized(88), restartPolicy="Always"))
    assert limit() == 88 * MIB
    assert namespace.exec("a", "touch /tmp/mark").ok
    reply = resizing.resize(namespace, "a", containers=[{"name": "main", **sized(56)}])
    if reply.status == 404:
        return observed.absent(resizing.NO_RESIZE)
    if reply.refused("spec", "memory limits cannot be decreased"):
        return observed.absent("it is refused unless the container may be restarted for it")
    if reply.refused("spec", "without support for resize"):
        pytest.skip("needs a kubelet that resizes pods, as those from 1.33 do")
    reply.require()
    namespace.until("the container's limit to follow", limit, lambda found: found == 56 * MIB)
    assert namespace.exec("a", "test -e /tmp/mark").ok, "it is a new container"
    return observed.present()
