import socket
import time
from contextlib import suppress

import pytest

from .own import OWN_NODE

SOCKET = "/run/notify"
PINGS, PERIOD = 3, 2


@pytest.mark.behaviour(
    "node/systemd-watchdog",
    gate="SystemdWatchdog",
    default="1.32",
    stable="1.35",
    **OWN_NODE,
    docs="https://kubernetes.io/docs/reference/node/systemd-watchdog/",
    seconds=14,
)
def test_systemd_watchdog(cluster, node, observed):
    """Under a watchdog of systemd's, the kubelet MUST keep sending WATCHDOG=1, at half the watchdog's timeout."""
    cluster.stand_in("systemd's socket for notifications")
    messages = []
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(node.machine.path(SOCKET)))
        systemd.setblocking(False)

        def count(message):
            with suppress(BlockingIOError):
                while True:
                    messages.append(systemd.recv(4096).decode().strip())
            return messages.count(message)

        began = time.monotonic()
        node.start(env={"NOTIFY_SOCKET": SOCKET, "WATCHDOG_USEC": str(2 * PERIOD * 10**6)})
        node.until("READY=1", lambda: count("READY=1"))
        node.wait_reports(PINGS * PERIOD + 2)
        if not count("WATCHDOG=1"):
            return observed.absent("only READY=1 arrives")
        # Its reports are the kubelet's own clock, which a busy machine slows as it does the pings.
        node.wait_reports(PERIOD)
        assert PINGS <= count("WATCHDOG=1") <= (time.monotonic() - began) / PERIOD + 1
    return observed.present()
