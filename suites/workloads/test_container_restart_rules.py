import pytest

from kubematrix.testing import dig


@pytest.mark.behaviour(
    "workloads/container-restart-rules",
    gate="ContainerRestartRules",
    alpha="1.34",
    default="1.35",
    needs="node",
    docs="https://kep.k8s.io/5307",
    seconds=8,
)
def test_container_restart_rules(namespace, observed):
    """A container MUST be restarted on the exit code that its rule names, and on no other."""
    rules = [{"action": "Restart", "exitCodes": {"operator": "In", "values": [42]}}]
    own = {"restartPolicy": "Never", "restartPolicyRules": rules, "volumeMounts": [{"name": "a", "mountPath": "/a"}]}
    script = "[ -e /a/ran ] && exit 1; touch /a/ran; exit 42"
    reply = namespace.try_create(namespace.pod("a", script, container=own, volumes=[{"name": "a", "emptyDir": {}}]))
    if reply.refused("spec.containers[0].restartPolicy"):
        return observed.absent("only an init container may have a policy")
    reply.require()
    namespace.wait_ended("a")
    failed = namespace.wait("Pod", "a", lambda one: dig(one, "status.phase") == "Failed", "to fail")
    status = failed["status"]["containerStatuses"][0]
    if (seen := (status["restartCount"], dig(status, "state.terminated.exitCode"))) == (0, 42):
        return observed.absent("the first exit ends the pod")
    assert seen == (1, 1)
    return observed.present()
