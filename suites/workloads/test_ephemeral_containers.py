import pytest

from kubematrix.testing import dig

GATE = "kubematrix.test/seen"


@pytest.mark.behaviour(
    "workloads/ephemeral-containers",
    gate="EphemeralContainers",
    alpha="1.16",
    default="1.23",
    stable="1.25",
    needs="node",
    breaking=True,
    remedy="Cover pods/ephemeralcontainers in admission policies that check only containers and initContainers.",
    docs="https://kep.k8s.io/277",
    seconds=7,
)
def test_ephemeral_containers(namespace, observed):
    """A container added through the ephemeralcontainers subresource MUST run in the pod, and restart nothing."""
    namespace.create(namespace.web_pod("host", readinessGates=[{"conditionType": GATE}]))
    current = namespace.try_get("Pod", "host", subresource="ephemeralcontainers")
    if current.status == 404:
        return observed.absent("there is no such subresource")
    before = namespace.wait_condition("Pod", "host", "ContainersReady", judged=False)["status"]["containerStatuses"]
    guest = namespace.pod("guest", "until wget -qO- 127.0.0.1:8080 2>/dev/null; do sleep 0.2; done")
    added = {"ephemeralContainers": [guest["spec"]["containers"][0] | {"name": "guest"}]}
    patch = {"spec": added} if current.require()["kind"] == "Pod" else added  # it had a kind of its own at first
    namespace.patch("Pod", "host", patch, subresource="ephemeralcontainers")

    # A kubelet that has seen this later change has seen the container too.
    opened = {"status": {"conditions": [{"type": GATE, "status": "True"}]}}
    namespace.patch("Pod", "host", opened, subresource="status", style="strategic")
    if not dig(namespace.wait_ready("host"), "status.ephemeralContainerStatuses"):
        return observed.absent("the kubelet ignores it")
    after = namespace.wait(
        "Pod", "host", lambda one: dig(one, "status.ephemeralContainerStatuses[0].state.terminated"), "to run its guest"
    )
    assert namespace.logs("host", container="guest") == "host\n"
    assert dig(after, "status.containerStatuses[0].containerID") == before[0]["containerID"]
    return observed.present()
