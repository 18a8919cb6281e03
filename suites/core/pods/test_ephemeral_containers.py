import pytest

from kubematrix.testing import dig

from .containers import IDLE, assert_same_containers, container, status_of, wait_pod

SUBRESOURCE = "ephemeralcontainers"
SEEN = "kubematrix.test/seen"


@pytest.mark.behaviour(
    "core/ephemeral-containers",
    gate="EphemeralContainers",
    alpha="1.22",
    default="1.23",
    stable="1.25",
    needs="node",
    uses="kubelet-api",
    docs="https://kubernetes.io/docs/concepts/workloads/pods/ephemeral-containers/",
    seconds=7,
)
def test_ephemeral_containers(namespace, observed):
    """Containers that a patch and a replacement of /ephemeralcontainers add MUST run in the pod, and restart nothing.

    Each logs what the pod's own server answers on loopback. The main resource refuses to add one.
    """

    def guest(name):
        asks = "until wget -qO- 127.0.0.1:8080 2>/dev/null; do sleep 0.2; done"
        return container(namespace, name, f"{asks}; echo {name}; {IDLE}")

    def wait_running(name):
        pod = wait_pod(namespace, "host", lambda pod: dig(status_of(pod, name), "state.running"), f"to run {name}")
        namespace.until(
            f"the container {name} to log the pod's answer and its own name",
            lambda: namespace.logs("host", container=name).split(),
            lambda words: words == ["host", name],
            seconds=45,
        )
        return pod

    namespace.create(namespace.web_pod("host", readinessGates=[{"conditionType": SEEN}]))
    current = namespace.try_get("Pod", "host", subresource=SUBRESOURCE)
    if current.status == 404:
        return observed.absent("there is no such subresource")
    if current.require()["kind"] == "EphemeralContainers":
        return observed.absent("the subresource takes no pod yet")
    alone = wait_pod(namespace, "host", lambda pod: dig(status_of(pod), "state.running"), "to run")

    added = {"spec": {"ephemeralContainers": [guest("patched")]}}
    direct = namespace.try_patch("Pod", "host", added, style="strategic")
    assert direct.refused("spec"), f"the main resource should refuse an ephemeral container, but gave {direct}"
    namespace.patch("Pod", "host", added, subresource=SUBRESOURCE, style="strategic")
    # A kubelet that has seen this later change has seen the container too.
    opened = {"status": {"conditions": [{"type": SEEN, "status": "True"}]}}
    namespace.patch("Pod", "host", opened, subresource="status", style="strategic")
    if not status_of(namespace.wait_ready("host"), "patched"):
        return observed.absent("the kubelet ignores it")
    with_one = wait_running("patched")

    pod = namespace.get("Pod", "host", subresource=SUBRESOURCE)
    pod["spec"]["ephemeralContainers"].append(guest("replaced"))
    del pod["metadata"]["resourceVersion"]  # the kubelet may write the status meanwhile
    namespace.api.request("PUT", namespace.path("Pod", "host", SUBRESOURCE), pod).require()
    with_two = wait_running("replaced")
    assert_same_containers(alone, with_two)
    assert_same_containers(with_one, with_two)
    return observed.present()
