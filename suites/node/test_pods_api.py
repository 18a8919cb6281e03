import pytest

from kubematrix.parts.pods_api import PodsApi
from kubematrix.testing import dig

from . import kubelet


@pytest.mark.behaviour(
    "node/pods-api",
    gate="PodsAPI",
    alpha="1.36",
    default="1.37",
    needs=["node", "machines"],
    follows="node",
    docs="https://kep.k8s.io/4188",
    unverified="It has been seen present only with its gate, as 1.37 has not run.",
    seconds=5,
)
def test_pods_api(cluster, namespace, observed):
    """The kubelet's pods API MUST list a running pod, and its watch MUST report another as it arrives."""
    node = kubelet.first_node(cluster)
    client = PodsApi(cluster, node)
    first = namespace.start(namespace.pod("first", nodeName=node))
    if not client.socket.exists():
        assert cluster.machine(node).path("/var/lib/kubelet/pod-resources/kubelet.sock").exists()
        return observed.absent("there is no socket beside that for pod resources")
    (listed,) = client.list(namespace.name)
    assert (listed["metadata"]["uid"], listed["status"]["phase"]) == (first["metadata"]["uid"], "Running")
    with client.watch() as events:
        assert any(event["type"] == "INITIAL_SYNC_COMPLETE" for event in events)
        uid = namespace.create(namespace.pod("second", nodeName=node))["metadata"]["uid"]
        ours = (event for event in events if dig(event, "pod.metadata.uid") == uid)
        assert any(dig(event, "pod.status.phase") == "Running" for event in ours), "the watch missed the second pod"
    return observed.present()
