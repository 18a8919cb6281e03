import re

import pytest

from .checks import READ_ONLY, script, verify
from .containers import LEVEL, container

IDENTITY = "echo $(id -u):$(id -g)"
NO_NEW_PRIVILEGES = "awk '/^NoNewPrivs/ {print $2}' /proc/self/status"
CAPABILITIES = "awk '/^CapBnd/ {print $2}' /proc/self/status"
WRITES = "echo written > /mark && cat /mark"
OPPOSITE = {"runAsUser": 0, "runAsNonRoot": False, "allowPrivilegeEscalation": True, "capabilities": None}
# By container: its own securityContext, and its checks.
CASES = {
    "inherits": (
        {"readOnlyRootFilesystem": True},
        {IDENTITY: "1234:2345", WRITES: READ_ONLY, NO_NEW_PRIVILEGES: "1", CAPABILITIES: "0" * 16},
    ),
    "overrides": ({"runAsUser": 3456, "runAsGroup": 4567}, {IDENTITY: "3456:4567"}),
    "opposite": (
        OPPOSITE | {"readOnlyRootFilesystem": False, "privileged": False},
        {
            IDENTITY: "0:2345",
            WRITES: "written",
            NO_NEW_PRIVILEGES: "0",
            f"echo NET_ADMIN $((0x$({CAPABILITIES}) >> 12 & 1))": "NET_ADMIN 0",
            "ip link set lo mtu 60000": re.compile(".*Operation not permitted"),
        },
    ),
}


@pytest.mark.behaviour(
    "core/security-context",
    needs="node",
    uses="kubelet-api",
    docs="https://kubernetes.io/docs/tasks/configure-pod-container/security-context/",
    seconds=4,
)
def test_security_context(cluster, observed):
    """A process MUST have the user, group, read-only root and NoNewPrivs that its container, or else its pod, asks for.

    An unprivileged container has no NET_ADMIN, even as root. That one is the control, and takes the `baseline` level.
    """
    namespace = cluster.new_namespace({LEVEL: "baseline"})
    containers = [
        container(namespace, name, script(checks), securityContext=own) for name, (own, checks) in CASES.items()
    ]
    identity = {"runAsUser": 1234, "runAsGroup": 2345}
    namespace.create(namespace.pod("confined", containers=containers, securityContext=identity))
    namespace.wait_ended("confined")
    for name, (_, checks) in CASES.items():
        verify(namespace, "confined", checks, name)
    return observed.present()
