import time
from datetime import datetime

import pytest

from kubematrix.parts.own_node import own_node
from kubematrix.testing import dig

from .own import OWN_NODE, lacks

RESTARTS, SECONDS = 5, 120
"""With the usual delays, five restarts take 150 s or more."""


@pytest.mark.behaviour(
    "node/crash-loop-backoff-max",
    gate="KubeletCrashLoopBackOffMax",
    alpha="1.32",
    default="1.35",
    docs="https://kep.k8s.io/5593",
    seconds=30,
    **OWN_NODE,
)
def test_crash_loop_backoff_max(cluster, namespace, observed):
    """With crashLoopBackOff.maxContainerRestartPeriod at 1s, a container MUST restart five times within 120 s."""
    config = {"crashLoopBackOff": {"maxContainerRestartPeriod": "1s"}}
    with own_node(cluster, namespace) as node:
        if how := lacks(node, "crashLoopBackOff", "KubeletCrashLoopBackOffMax not enabled", config):
            return observed.absent(how)
        namespace.create(node.pod("crashing", "exit 3", restartPolicy="Always"))

        def restarted(pod):
            return dig(pod, "status.containerStatuses[0].restartCount", 0) >= RESTARTS

        status = namespace.wait("Pod", "crashing", restarted, "to keep restarting", seconds=SECONDS)["status"]
        # The wait itself stretches with --k8s-timeout-scale.
        assert time.time() - datetime.strptime(status["startTime"], "%Y-%m-%dT%H:%M:%S%z").timestamp() < SECONDS
    return observed.present()
