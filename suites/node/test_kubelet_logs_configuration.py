import re

import pytest

from kubematrix.parts.own_node import own_node

from ..tables import NEVER_SEEN
from .own import OWN_NODE


@pytest.mark.behaviour(
    "node/kubelet-logs-configuration",
    default="1.37",
    breaking=True,
    remedy="Narrow the roles that grant nodes/log or nodes/proxy: their holders can now read the configuration.",
    docs="https://kubernetes.io/docs/tasks/administer-cluster/kubelet-config-file/",
    unverified=NEVER_SEEN,
    seconds=8,
    **OWN_NODE,
)
def test_kubelet_logs_configuration(cluster, namespace, observed):
    """At its default verbosity, a kubelet MUST log its effective configuration as it starts."""
    with own_node(cluster, namespace) as node:
        node.start({"maxOpenFiles": 987_643}, {"v": "0"})
        assert node.settings()["maxOpenFiles"] == 987_643
        log = node.log()
    assert re.search("Kubelet version|Version: v", log), "the log lacks the kubelet's start"
    if not re.search(r"(?i)maxOpenFiles\W+987643", log):
        return observed.absent("a value of its file is not in the log")
    return observed.present()
