import json
from types import SimpleNamespace

import pytest

from kubematrix.backends.base import OWNER_LABEL
from kubematrix.backends.existing import offers
from kubematrix.client.reply import Reply
from kubematrix.testing import Cluster
from kubematrix.testing.templates import merged

NODE = {
    "metadata": {"name": "a"},
    "status": {
        "conditions": [{"type": "Ready", "status": "True"}],
        "nodeInfo": {"operatingSystem": "linux", "kubeletVersion": "v1.34.3"},
    },
}
READY_BUT_CORDONED = merged(NODE, {"metadata": {"name": "b"}, "spec": {"unschedulable": True}})


@pytest.mark.parametrize(
    ("change", "usable"),
    [
        ({}, True),
        ({"spec": {"taints": [{"key": "a", "effect": "PreferNoSchedule"}]}}, True),
        ({"spec": {"taints": [{"key": "a", "effect": "NoSchedule"}]}}, False),
        ({"spec": {"unschedulable": True}}, False),
        ({"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}, False),
        ({"status": {"nodeInfo": {"operatingSystem": "windows"}}}, False),
        ({"metadata": {"labels": {OWNER_LABEL: "a-run"}}}, False),
        ({"metadata": {"annotations": {"kwok.x-k8s.io/node": "fake"}}}, False),
    ],
)
def test_the_need_for_a_node_is_met_exactly_when_a_test_gets_one(change, usable):
    nodes = [merged(NODE, change), READY_BUT_CORDONED]
    listed = Reply("GET", "/", 200, {}, json.dumps({"items": nodes}).encode())
    api = SimpleNamespace(get=lambda path, **_: listed)
    assert ("node" not in offers.lacks(api, allow_cluster_changes=False)) == usable
    cluster = SimpleNamespace(list=lambda kind: nodes, _access=SimpleNamespace(avoided_nodes=[]))
    assert Cluster.nodes(cluster) == (nodes[:1] if usable else [])
