import pytest

from kubematrix.testing import dig

from .background import running_kubectl

WAITING = "is waiting to start"


@pytest.mark.behaviour(
    "kubectl/logs-follow-waits",
    default="1.36",
    needs=["binaries", "node"],
    follows="control-plane",
    breaking=True,
    remedy="Set a short --pod-running-timeout in scripts that count on `logs -f` failing at once.",
    seconds=8,
)
def test_logs_follow_waits(cluster, namespace, observed, kubectl):
    """`kubectl logs -f` MUST wait for a container that has yet to start, and then print its output."""
    (init,) = namespace.pod("a", "until [ -e /tmp/go ]; do sleep 0.2; done; sleep 0.5")["spec"]["containers"]
    namespace.create(namespace.pod("a", "echo at-last", initContainers=[init | {"name": "init"}]))
    namespace.wait(
        "Pod", "a", lambda one: dig(one, "status.initContainerStatuses[0].state.running"), "to be in Init", judged=False
    )
    plain = kubectl("logs", "a", "-c=main")
    assert not plain.ok and WAITING in plain.stderr, plain
    with running_kubectl(cluster, namespace, "logs", "-f", "a", "-c=main", "--pod-running-timeout=10m") as logs:
        namespace.until("it to find the container waiting", logs.said, lambda said: WAITING in said)
        namespace.exec("a", "touch /tmp/go", container="init")
        namespace.until("kubectl to end", lambda: logs.status is not None)
        if logs.status == 1 and logs.said() == plain.stderr:
            return observed.absent("it fails at once")
        assert logs.status == 0 and logs.said().endswith("\nat-last\n"), logs.said()
    return observed.present()
