import time

import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import ClusterError, WaitExpired, scaled

from .placement import NEEDS, SECONDS, is_leaving

TAINT = {"key": "kubematrix.test/evicting", "effect": "NoExecute"}
DOOMED = {"at-once": 0, "soon": 4, "late": 12}
"""The pods that leave the node which keeps the taint, with the seconds for which each bears it."""
REPRIEVED_SECONDS = 10
LIFT_WITHIN_SECONDS = 7


@pytest.mark.behaviour(
    "core/taint-eviction",
    needs=NEEDS,
    uses=("watches", "scheduler"),
    docs="https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/#taint-based-evictions",
    seconds=15,
)
def test_taint_eviction(cluster, namespace, observed):
    """A NoExecute taint MUST evict pods in the order of their tolerationSeconds, none early, unless lifted in time.

    A pod that tolerates it without a limit stays. By the time that the reprieved pod is judged, one with a longer
    toleration has left a node that keeps the taint.
    """
    with fake_nodes(cluster, namespace, 2) as nodes:
        kept, lifted = nodes.names
        usual = nodes.placement["tolerations"]

        def create(name, node, seconds):
            bearing = [] if seconds == 0 else [TAINT | {"operator": "Exists", "tolerationSeconds": seconds}]
            return namespace.create(nodes.pod(name, nodeName=node, tolerations=usual + bearing))

        def set_taints(node, *taints):
            cluster.patch("Node", node, {"spec": {"taints": [*usual, *taints]}})

        create("forever", kept, None)
        for name in reversed(DOOMED):
            create(name, kept, DOOMED[name])
        create("reprieved", lifted, REPRIEVED_SECONDS)
        # Its eviction shows that the controller has seen the taint, and has something to cancel.
        since = {"resourceVersion": create("witness", lifted, 0)["metadata"]["resourceVersion"]}

        began, evicted = time.monotonic(), {}
        set_taints(lifted, TAINT)
        namespace.wait("Pod", "witness", is_leaving, "to be evicted by a taint that it can't bear", seconds=SECONDS)
        tainted = time.monotonic()
        set_taints(kept, TAINT)
        set_taints(lifted)
        if time.monotonic() - began > LIFT_WITHIN_SECONDS:
            raise ClusterError(f"too slow to judge: the taint could not be lifted within {LIFT_WITHIN_SECONDS} s")

        for event in namespace.api.watch(namespace.path("Pod"), params=since, seconds=round(scaled(SECONDS))):
            if event["type"] == "ERROR":
                raise ClusterError(f"the watch of the pods broke: {event['object']}")
            if event["type"] == "DELETED" or is_leaving(event["object"]):
                evicted.setdefault(event["object"]["metadata"]["name"], round(time.monotonic() - tainted, 1))
            if evicted.keys() >= DOOMED.keys():
                break
        else:
            raise WaitExpired(
                f"the pods {list(DOOMED)} should be evicted, but after so many seconds these were: {evicted}"
            )

    del evicted["witness"]
    observed.note("seconds from the taint to each eviction", evicted)
    assert list(evicted) == list(DOOMED), f"only {list(DOOMED)} should be evicted, in that order, but {evicted} were"
    for name, seconds in DOOMED.items():
        assert evicted[name] >= seconds, f"the pod {name} should stay for {seconds} s, but left after {evicted[name]} s"
    return observed.present()
