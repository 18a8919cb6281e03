import pytest

from kubematrix.testing import dig

STATUS = "status.containerStatuses[0]"
STUBBORN = "trap 'touch /tmp/asked' TERM; until [ -e /tmp/stop ]; do sleep 1; done"


@pytest.mark.behaviour(
    "node/probe-termination-grace",
    gate="ProbeTerminationGracePeriod",
    alpha="1.21",
    default="1.25",
    stable="1.28",
    wants_node=True,
    follows="control-plane",  # an older kubelet heeds the field with its gate off
    docs="https://kep.k8s.io/2238",
    seconds=10,
)
def test_probe_termination_grace(namespace, observed):
    """A container that fails a liveness probe MUST get the probe's terminationGracePeriodSeconds, and not its pod's.

    That takes a container that will be restarted. Under restartPolicy Never, the end of the last container is the end
    of the pod, and gets the pod's grace period.
    """

    def pod(name, **own):
        probe = {"exec": {"command": ["test", "!", "-e", "/tmp/sick"]}, "periodSeconds": 1, "timeoutSeconds": 60}
        container = {"livenessProbe": probe | {"failureThreshold": 1, **own}}
        return namespace.pod(
            name, STUBBORN, container=container, terminationGracePeriodSeconds=600, restartPolicy="OnFailure"
        )

    hurried = pod("hurried", terminationGracePeriodSeconds=3)
    reply = namespace.try_create(hurried, dry_run=True)
    if reply.dropped("spec.containers[0].livenessProbe.terminationGracePeriodSeconds"):
        return observed.absent("the field was silently dropped")
    reply.require()
    observed.present_so_far("node")

    names = [namespace.create(one)["metadata"]["name"] for one in (pod("control"), hurried)]
    for name in names:
        namespace.wait_ready(name)
    namespace.exec("control", "touch /tmp/sick")
    namespace.until("the control to get SIGTERM", lambda: namespace.exec("control", "test -e /tmp/asked").ok)
    namespace.exec("hurried", "touch /tmp/sick")
    restarted = namespace.wait("Pod", "hurried", lambda pod: dig(pod, f"{STATUS}.restartCount"), "to be restarted")
    assert dig(restarted, f"{STATUS}.lastState.terminated.exitCode") == 137
    assert namespace.exec("control", "test -e /tmp/asked").ok, "the control, which was asked first, is gone too"
    for name in names:
        namespace.exec(name, "touch /tmp/stop")
    return observed.present()
