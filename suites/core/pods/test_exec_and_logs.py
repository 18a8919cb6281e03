import pytest

from kubematrix.testing import Output

from ...api.websockets import offering
from .containers import IDLE, container

NAMES = ("first", "second")


@pytest.mark.behaviour(
    "core/exec-and-logs",
    needs="node",
    uses="kubelet-api",
    docs="https://kubernetes.io/docs/concepts/cluster-administration/logging/",
    seconds=4,
)
def test_exec_and_logs(namespace, observed):
    """A container's log MUST hold its stdout and stderr, and exec MUST return a command's two streams and its status.

    The log is read by a plain request and by WebSocket. Each request reaches the container that it names, and no other.
    """
    script = f"echo $WHO logs out; echo $WHO logs err >&2; {IDLE}"
    containers = [container(namespace, name, script, env=[{"name": "WHO", "value": name}]) for name in NAMES]
    namespace.start(namespace.pod("talker", containers=containers))

    def expect_log(name, log, how):
        lines, expected = sorted(log.splitlines()), [f"{name} logs err", f"{name} logs out"]
        assert lines == expected, f"{how}, the log of {name} should be {expected}, but is {lines}"

    def whole_log(name):
        return namespace.until(
            f"two lines in the log of {name}",
            lambda: namespace.logs("talker", container=name),
            lambda log: log.count("\n") >= 2,
            seconds=45,
        )

    for name, status in zip(NAMES, (0, 7), strict=True):
        expect_log(name, whole_log(name), "by a plain request")
        output = namespace.exec("talker", f"echo $WHO out; echo $WHO err >&2; exit {status}", container=name)
        expected = Output(status, f"{name} out\n", f"{name} err\n")
        assert output == expected, f"a command in {name} should give {expected}, but gave {output}"

    path = namespace.path("Pod", "talker", "log") + "?container=second"
    with offering(namespace.api, path, "binary.k8s.io") as connection:
        assert connection, "the log should be served by WebSocket, but the handshake was refused"
        log = b""
        while connection.connected and (message := connection.recv()) != "":  # the first message has no bytes
            log += message
    expect_log("second", log.decode(), "by WebSocket")
    return observed.present()
