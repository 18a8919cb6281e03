import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.parts.measured_components import measured_scheduler

from .placing import place
from .queues import awaiting, failed_attempts

BRISK = {"podInitialBackoffSeconds": 1, "podMaxBackoffSeconds": 1}
CHANGES = 3


@pytest.mark.behaviour(
    "scheduling/queueing-hints",
    gate="SchedulerQueueingHints",
    alpha="1.31",
    default="1.32",
    stable="1.34",
    needs=["controllers", "cluster-changes", "binaries"],
    breaking=True,
    remedy="Give a custom plugin a hint for the pod's own updates, or the pods that it rejects may wait five minutes.",
    docs="https://kep.k8s.io/4247",
    alone=True,  # a change to the taints of another test's node queues the pod again
    seconds=6,
)
def test_queueing_hints(cluster, namespace, observed):
    """An unschedulable pod MUST NOT be tried again for a change that can't help it, and MUST be for one that can.

    The gate came in 1.28, and the hints for a pod's own updates in 1.31.
    """
    with measured_scheduler(cluster, namespace.name, BRISK) as scheduler, fake_nodes(cluster, namespace) as nodes:

        def settle(name):  # once a later pod is bound, the scheduler has seen the change
            place(namespace, nodes, name, 1, schedulerName=namespace.name)
            return failed_attempts(cluster, scheduler)

        wanted = awaiting(namespace, nodes, "picky")
        counts = [settle("start")]
        assert counts[0], "the failed attempt is not counted"
        for number in range(CHANGES):
            namespace.patch("Pod", "picky", {"metadata": {"annotations": {"change": str(number)}}})
            counts.append(settle(f"later-{number}"))
        observed.note("failed attempts, at first and after each change", counts)
        observed.note("what queued pods", "\n".join(scheduler.series("scheduler_queue_incoming_pods_total")))
        cluster.patch("Node", nodes.names[0], {"metadata": {"labels": wanted}})
        nodes.wait_bound("picky")
    if len(set(counts)) == len(counts):
        return observed.absent("each change of an annotation brings another attempt")
    assert len(set(counts)) == 1, counts
    return observed.present()
