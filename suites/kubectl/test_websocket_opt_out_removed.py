import re

import pytest

from ..tables import NEVER_SEEN


@pytest.mark.behaviour(
    "kubectl/websocket-opt-out-removed",
    default="1.38",
    needs=["binaries", "node"],
    follows="control-plane",
    breaking=True,
    remedy="Let proxies pass WebSockets, or refuse them cleanly: the KUBECTL_*_WEBSOCKETS variables no longer count.",
    docs="https://kep.k8s.io/4006",
    unverified=NEVER_SEEN,
    seconds=5,
)
def test_websocket_opt_out_removed(namespace, observed, kubectl):
    """`kubectl exec` MUST try a WebSocket first, even with KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false."""
    namespace.start(namespace.pod("a"))

    def first_method(setting):
        """A WebSocket begins with GET, and SPDY with POST."""
        output = kubectl("exec", "-v=7", "a", "--", "echo", "ran", env={"KUBECTL_REMOTE_COMMAND_WEBSOCKETS": setting})
        assert output.stdout == "ran\n", output
        return re.findall(r"\b(GET|POST)\b.*/pods/a/exec", output.stderr)[0]

    opted_in, opted_out = first_method("true"), first_method("false")
    if opted_out == "POST":
        return observed.absent("it uses SPDY " + ("either way" if opted_in == "POST" else "when told to"))
    assert opted_in == "GET"
    return observed.present()
