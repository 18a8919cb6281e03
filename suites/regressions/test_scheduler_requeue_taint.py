import time

import pytest

from kubematrix.testing import KnownBug, condition, dig

from .checks import comes_true, pull

NOT_READY = "node.kubernetes.io/not-ready"


@pytest.mark.behaviour(
    "regressions/scheduler-requeue-taint",
    needs=["controllers", "cluster-changes"],
    alone=True,
    seconds=5,
    docs=pull(109442),
    known=KnownBug(
        versions="1.22.0..1.22.9, 1.23.0..1.23.6",
        symptom="waiting pod was not tried again",
        reason="The scheduler misses the node update that makes a pod schedulable, and waits a minute or more.",
        link=pull(109442),
        measured="1.22.4, 1.23.5",
    ),
)
def test_scheduler_requeue_taint(cluster, namespace, observed):
    """A pending pod MUST be scheduled soon after the only node that it selects loses its taint.

    It runs alone, because the tainted node of another test would give the scheduler a second reason to try again.
    """
    other, wanted = f"{namespace.name}-other", f"{namespace.name}-wanted"
    ours, passing = "kubematrix.example/ours", "kubematrix.example/passing"
    tolerated = (ours, NOT_READY, "node.kubernetes.io/unreachable")
    tolerations = [{"key": key, "operator": "Exists"} for key in tolerated]

    def create_pod(name):
        namespace.create(namespace.pod(name, nodeSelector={"kubematrix.example/node": wanted}, tolerations=tolerations))

    def bound(pod):
        return dig(pod, "spec.nodeName") == wanted

    cluster.create("regressions/tainted-node.yaml", name=other, taints=[ours])
    create_pod("waiting")
    try:
        namespace.wait(
            "Pod",
            "waiting",
            lambda pod: "didn't match" in condition(pod, "PodScheduled").get("message", ""),
            "to be turned down for its selector",
        )
        time.sleep(2)  # a retry that is still due after its back-off would hide the bug
        cluster.create("regressions/tainted-node.yaml", name=wanted, taints=[ours, passing])
        # The node controller removes not-ready by writing all the taints, and could put ours back if we went first.
        cluster.wait("Node", wanted, lambda node: NOT_READY not in str(node["spec"]["taints"]), "to count as ready")
        cluster.patch("Node", wanted, {"spec": {"taints": [{"key": ours, "effect": "NoSchedule"}]}})
        create_pod("control")
        namespace.wait("Pod", "control", bound, "to be bound")
        scheduled = comes_true(namespace, "the waiting pod to be bound", lambda: namespace.get("Pod", "waiting"), bound)
    finally:
        for name in ("waiting", "control"):  # no kubelet will confirm that they have stopped
            namespace.try_delete("Pod", name, grace_seconds=0)
    assert scheduled, "the waiting pod was not tried again, though a newer one was bound to the node"
    observed.present()
