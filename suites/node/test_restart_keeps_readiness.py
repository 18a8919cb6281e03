import time
from datetime import datetime

import pytest

from kubematrix.parts.own_node import own_node
from kubematrix.testing import condition, has_condition

from .own import OWN_NODE

SCRIPT = "echo >>/tmp/probed; while test -e /tmp/hold; do sleep 0.5; done"
PROBE = {"exec": {"command": ["sh", "-c", SCRIPT]}, "periodSeconds": 1, "timeoutSeconds": 600}


def started(pod):
    moment = pod["status"]["containerStatuses"][0]["state"]["running"]["startedAt"]
    return datetime.strptime(moment, "%Y-%m-%dT%H:%M:%S%z").timestamp()


@pytest.mark.behaviour(
    "node/restart-keeps-readiness",
    default="1.35",
    covers="ChangeContainerStatusOnKubeletRestart",
    docs="https://kep.k8s.io/4781",
    seconds=35,
    **OWN_NODE,
)
def test_restart_keeps_readiness(cluster, namespace, observed):
    """A pod that has been ready for over 10 s MUST stay ready while its kubelet restarts.

    After the restart, the readiness probe gives no answer until the new kubelet has started a later pod.
    """

    def count():
        return namespace.exec("steady", "cat /tmp/probed").stdout.count("\n")

    with own_node(cluster, namespace) as node:
        node.start()
        before = namespace.start(node.pod("steady", container={"readinessProbe": PROBE}))
        node.until("the container to be 12 s old", lambda: time.time() - started(before), lambda age: age > 12)
        assert namespace.exec("steady", "touch /tmp/hold").ok
        node.start()
        namespace.start(node.pod("later"))
        meanwhile = namespace.get("Pod", "steady")
        probed = count()
        assert namespace.exec("steady", "rm /tmp/hold").ok
        node.until("the new kubelet to probe", count, lambda now: now > probed)
        after = namespace.wait_ready("steady", judged=True)
    assert after["status"]["containerStatuses"][0]["restartCount"] == 0
    if not has_condition(meanwhile, "Ready"):
        return observed.absent("it turns unready until the next probe has answered")
    assert condition(after, "Ready") == condition(before, "Ready"), "it was unready for a moment"
    return observed.present()
