import json
from collections import defaultdict

import pytest

from .websockets import offering

STDIN, STDOUT, STATUS, CLOSE = 0, 1, 3, 255


@pytest.mark.behaviour(
    "api/exec-websockets",
    gate="TranslateStreamCloseWebsocketRequests",
    alpha="1.29",
    default="1.30",
    needs="node",
    follows="control-plane",
    docs="https://kep.k8s.io/4006",
    breaking=True,
    remedy="Behind a proxy that mishandles WebSockets, set KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false. Audit rules for "
    "pods/exec must take the verb get too.",
    seconds=4,
)
def test_exec_websockets(namespace, observed):
    """An exec over v5.channel.k8s.io MUST let the client close stdin alone, and still send the output and status."""
    namespace.start(namespace.pod("shell"))
    assert namespace.exec("shell", "echo v4").stdout == "v4\n"
    path = namespace.path("Pod", "shell", "exec") + "?stdin=true&stdout=true&command=wc&command=-c"
    with offering(namespace.api, path, "v5.channel.k8s.io") as connection:
        if not connection:
            return observed.absent("v5 is refused, while v4 works")
        connection.send_binary(bytes([STDIN]) + b"x" * 73)
        connection.send_binary(bytes([CLOSE, STDIN]))
        channels = defaultdict(bytes)
        while not channels[STATUS] and (frame := connection.recv()):
            channels[frame[0]] += frame[1:]
    # wc prints only once its input has ended.
    assert (channels[STDOUT].strip(), json.loads(channels[STATUS])["status"]) == (b"73", "Success")
    return observed.present()
