import pytest

from kubematrix.testing import dig

from .containers import container, status_of

FALLBACK = {"terminationMessagePolicy": "FallbackToLogsOnError"}
OWN_PATH = {"terminationMessagePath": "/tmp/last-words"}
LOG = "seq -w 1 300; "
# By name: the script, the container's fields and the message. Of a log, it holds the last 80 lines.
CASES = {
    "default-path": (LOG + "printf 'all done' > /dev/termination-log", {}, "all done"),
    "own-path": (LOG + "printf 'gave up' > /tmp/last-words; exit 1", FALLBACK | OWN_PATH, "gave up"),
    "fallback-failure": (LOG + "exit 1", FALLBACK, "".join(f"{line}\n" for line in range(221, 301))),
    "fallback-success": (LOG, FALLBACK, ""),
    "plain-failure": (LOG + "exit 1", {}, ""),
}


@pytest.mark.behaviour(
    "core/termination-message",
    needs="node",
    docs="https://kubernetes.io/docs/tasks/debug/debug-application/determine-reason-pod-failure/",
    seconds=5,
)
def test_termination_message(namespace, observed):
    """A container's status MUST show its termination file, or with FallbackToLogsOnError a failure's last log lines.

    The containers are not root, and all of them log. A success, or a failure under the default policy, shows no log.
    """
    containers = [container(namespace, name, script, **fields) for name, (script, fields, _) in CASES.items()]
    namespace.create(namespace.pod("last-words", containers=containers))
    pod = namespace.wait_ended("last-words")
    for name, (_, _, expected) in CASES.items():
        end = dig(status_of(pod, name), "state.terminated")
        assert end, f"the container {name} should have ended, but is {status_of(pod, name)}"
        message = end.get("message", "")
        assert message == expected, f"the message of the container {name} should be {expected!r}, but is {message!r}"
    return observed.present()
