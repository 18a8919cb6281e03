import pytest

from kubematrix.testing import condition, dig

FAILS_ONCE = "[ -e /a/ran ] && exec cat /a/tally; touch /a/ran; exit 42"


@pytest.mark.behaviour(
    "workloads/restart-all-containers",
    gate="RestartAllContainersOnContainerExits",
    alpha="1.35",
    default="1.36",
    needs="node",
    docs="https://kep.k8s.io/5532",
    seconds=12,
)
def test_restart_all_containers(namespace, observed):
    """A rule with the action RestartAllContainers MUST run the init containers again, in the same pod and address."""

    def try_create(name, action):
        mount = {"volumeMounts": [{"name": "a", "mountPath": "/a"}]}
        rules = [{"action": action, "exitCodes": {"operator": "In", "values": [42]}}]
        (init,) = namespace.pod(name, "hostname -i >> /a/tally", container=mount | {"name": "init"})["spec"][
            "containers"
        ]
        main = mount | {"restartPolicy": "Never", "restartPolicyRules": rules}
        volumes = [{"name": "a", "emptyDir": {}}]
        return namespace.try_create(
            namespace.pod(name, FAILS_ONCE, container=main, initContainers=[init], volumes=volumes)
        )

    def lacks_node(pod):
        return "required features" in condition(pod, "PodScheduled").get("message", "")

    def end_of(name):
        return namespace.wait(
            "Pod", name, lambda one: dig(one, "status.phase") in ("Succeeded", "Failed") or lacks_node(one), "to end"
        )

    reply = try_create("all", "RestartAllContainers")
    if reply.refused("spec.containers[0].restartPolicy") or reply.refused(
        "spec.containers[0].restartPolicyRules[0].action"
    ):
        return observed.absent(reply.message)
    reply.require()
    pod = end_of("all")
    if lacks_node(pod):
        return observed.absent("no kubelet declares the feature")
    if reply.dropped("spec.containers[0].restartPolicyRules"):
        assert dig(pod, "status.containerStatuses[0].state.terminated.exitCode") == 42
        return observed.absent("the rule is dropped, and the first exit ends the pod")
    assert pod["status"]["phase"] == "Succeeded", pod["status"]
    first, second = namespace.logs("all", container="main").splitlines()
    assert first == second != ""
    try_create("control", "Restart").require()
    end_of("control")
    assert len(namespace.logs("control", container="main").splitlines()) == 1
    return observed.present()
