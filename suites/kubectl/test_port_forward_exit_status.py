import re
from contextlib import suppress

import pytest

from kubematrix.testing import scaled

from .background import running_kubectl


@pytest.mark.behaviour(
    "kubectl/port-forward-exit-status",
    default="1.27",
    needs=["binaries", "node"],
    follows="control-plane",
    breaking=True,
    remedy="Restart `kubectl port-forward` in a loop, in wrappers that take a nonzero exit for fatal.",
    seconds=8,
)
def test_port_forward_exit_status(cluster, namespace, observed):
    """`kubectl port-forward` MUST exit with status 1 once it finds its pod gone."""

    def fetch():
        with suppress(OSError), cluster.local_machine().socket() as connection:
            connection.settimeout(scaled(10))
            connection.connect(("127.0.0.1", port))
            connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
            return connection.makefile("rb").read()
        return b""

    def has_ended_or_carries_on():
        if forward.status is None:
            fetch()
        return forward.status is not None or forward.said().count("an error occurred forwarding") >= 3

    namespace.start(namespace.web_pod("web"))
    # A connection that the pod refuses would already end kubectl.
    namespace.until("the pod to answer", lambda: namespace.fetch("web", "http://127.0.0.1:8080").ok, judged=False)
    with running_kubectl(cluster, namespace, "port-forward", "--address=127.0.0.1", "web", ":8080") as forward:
        port = int(namespace.until("its port", lambda: re.findall(r"from 127\.0\.0\.1:(\d+) ", forward.said()))[0])
        assert fetch().endswith(b"web\n") and forward.status is None, forward.said()
        namespace.delete("Pod", "web")
        namespace.wait_gone("Pod", "web", judged=False)
        namespace.until("kubectl to find the pod gone", has_ended_or_carries_on)
        if forward.status is None:
            return observed.absent("it goes on listening")
        assert "lost connection to pod" in forward.said(), forward.said()
        if forward.status == 0:
            return observed.absent("it exits with 0")
        assert forward.status == 1
    return observed.present()
