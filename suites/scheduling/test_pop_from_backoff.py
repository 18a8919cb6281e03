import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.parts.measured_components import measured_scheduler
from kubematrix.testing import dig

from .placing import place
from .queues import PENDING, awaiting

AN_HOUR = {"podInitialBackoffSeconds": 3600, "podMaxBackoffSeconds": 3600}


@pytest.mark.behaviour(
    "scheduling/pop-from-backoff",
    gate="SchedulerPopFromBackoffQ",
    default="1.33",
    needs=["controllers", "cluster-changes", "binaries"],
    docs="https://kep.k8s.io/5142",
    seconds=4,
)
def test_pop_from_backoff(cluster, namespace, observed):
    """An idle scheduler MUST try a pod as soon as a node fits it, though the pod's backoff has an hour to run."""
    with measured_scheduler(cluster, namespace.name, AN_HOUR) as scheduler, fake_nodes(cluster, namespace) as nodes:
        wanted = awaiting(namespace, nodes, "picky")
        cluster.patch("Node", nodes.names[0], {"metadata": {"labels": wanted}})

        def is_bound():
            return dig(namespace.get("Pod", "picky"), "spec.nodeName")

        def is_backing_off():
            return scheduler.total(PENDING, queue="backoff")

        namespace.until("the pod to be bound, or to back off", lambda: is_bound() or is_backing_off())
        # Between these the scheduler has nothing else to do, and they show that it has seen the node.
        place(namespace, nodes, "later", 3, schedulerName=namespace.name, nodeSelector=wanted)
        if is_backing_off():
            assert not is_bound()
            return observed.absent("the pod sits out its backoff, while later ones are bound")
        nodes.wait_bound("picky")
    return observed.present()
