import re

import pytest

from kubematrix.testing import NotRun, dig

TRAPS = (
    'for s in USR1 TERM; do trap "echo -n $s >/dev/termination-log; exit" $s; done; touch /tmp/set; sleep 86400 & wait'
)


@pytest.mark.behaviour(
    "node/stop-signal",
    gate="ContainerStopSignals",
    alpha="1.33",
    default="1.38",
    wants_node=True,
    docs="https://kep.k8s.io/4960",
    unverified="Its default in 1.38 has only been announced. With its gate, only the API side has been seen: "
    "containerd 2.1 ignores the signal.",
    seconds=6,
)
def test_stop_signal(cluster, namespace, observed):
    """A container with lifecycle.stopSignal MUST be stopped by that signal, and one without it by SIGTERM."""

    def pod(name, **container):
        # The kubelet stops the container once this probe fails, and the pod stays to tell of it.
        probe = {
            "exec": {"command": ["sh", "-c", "! test -e /tmp/set"]},
            "periodSeconds": 1,
            "failureThreshold": 1,
            "timeoutSeconds": 60,
        }
        return namespace.pod(
            name, TRAPS, container=container | {"livenessProbe": probe}, os={"name": "linux"}, restartPolicy="Never"
        )

    def signal_of(name):
        return dig(namespace.wait_ended(name), "status.containerStatuses[0].state.terminated.message")

    subject = pod("subject", lifecycle={"stopSignal": "SIGUSR1"})
    if namespace.try_create(subject, dry_run=True).dropped("spec.containers[0].lifecycle.stopSignal"):
        return observed.absent("the field is dropped")
    observed.present_so_far("node")
    for runtime in (dig(node, "status.nodeInfo.containerRuntimeVersion") for node in cluster.nodes()):
        if re.match(r"containerd://v?(1\.|2\.[0-2]\.)", runtime):
            raise NotRun(f"needs a runtime that takes a stop signal from the kubelet: {runtime} doesn't. Use a newer.")
    namespace.create(subject)
    namespace.create(pod("control"))
    assert (signal_of("subject"), signal_of("control")) == ("USR1", "TERM")
    return observed.present()
