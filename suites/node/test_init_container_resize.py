import pytest

from kubematrix.testing import dig

from . import resizing


@pytest.mark.behaviour(
    "node/init-container-resize",
    gate="InPlacePodVerticalScalingInitContainers",
    also_gates="NodeDeclaredFeatures",
    default="1.36",
    stable="1.37",
    needs="node",
    docs=resizing.DOCS,
    seconds=6,
)
def test_init_container_resize(namespace, observed):
    """A patch of pods/resize MUST raise the CPU limit of a running init container, with no restart."""

    def sized(millicores):
        return {"name": "init", "resources": {"requests": {"cpu": "10m"}, "limits": {"cpu": f"{millicores}m"}}}

    def status():
        return dig(namespace.get("Pod", "a"), "status.initContainerStatuses[0]", {})

    def cores():
        quota, period = resizing.cpu_quota_and_period(namespace, "a", "init")
        return quota / period

    pod = namespace.pod("a")
    pod["spec"]["initContainers"] = [pod["spec"]["containers"][0] | sized(230)]
    namespace.create(pod)
    before = namespace.until("the init container to run", status, lambda now: dig(now, "state.running"), judged=False)
    reply = resizing.resize(namespace, "a", initContainers=[sized(370)])
    if reply.status == 404:
        return observed.absent(resizing.NO_RESIZE)
    if reply.refused("spec", "resources for non-sidecar init containers are immutable"):
        return observed.absent("it is refused for all but sidecars")
    if reply.status == 403 and "InPlacePodVerticalScalingInitContainers" in reply.message:
        return observed.absent("it is refused, as the node doesn't declare the feature")
    reply.require()
    namespace.until("the cgroup to follow", cores, lambda found: found == 0.37)
    after = namespace.until("the status to follow", status, lambda now: dig(now, "resources.limits.cpu") == "370m")
    assert after["containerID"] == before["containerID"]
    return observed.present()
