import threading
import time

import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.parts.measured_components import measured_scheduler
from kubematrix.parts.webhooks import admission_webhook
from kubematrix.testing import ClusterError, dig

from .placing import place
from .queues import PENDING

GOROUTINES = "scheduler_preemption_goroutines_execution_total"
QUEUED_SECONDS = 3
"""A scheduler that answers for so long, and leaves a pod at the head of its queue, is busy with something else."""


@pytest.mark.behaviour(
    "scheduling/async-preemption",
    gate="SchedulerAsyncPreemption",
    alpha="1.32",
    default="1.33",
    needs=["controllers", "cluster-changes", "binaries", "machines"],
    docs="https://kep.k8s.io/4832",
    seconds=8,
)
def test_async_preemption(cluster, namespace, observed):
    """While the deletion of a preemption's victim is held up, the scheduler MUST go on binding other pods."""
    held, released, answered = threading.Event(), threading.Event(), threading.Event()

    def hold(request):
        if request["name"] == "victim-0":
            held.set()
            released.wait(25)  # the API server gives up on a webhook after 30 s
            answered.set()

    cluster.create({"kind": "PriorityClass", "metadata": {"name": namespace.name}, "value": 7})
    own, most = {"schedulerName": namespace.name}, {"cpu": "2500m"}
    with measured_scheduler(cluster, namespace.name) as scheduler, fake_nodes(cluster, namespace) as nodes:
        place(namespace, nodes, "victim", 1, requests=most, **own)
        queued = []

        def progress():
            if dig(namespace.get("Pod", "unrelated"), "spec.nodeName"):
                return "bound"
            if scheduler.total(PENDING, queue="active"):
                queued.append(time.monotonic())
            return "queued" if len(queued) > 3 and queued[-1] - queued[0] > QUEUED_SECONDS else None

        with admission_webhook(cluster, namespace, hold, operations=["DELETE"]):
            try:
                namespace.create(nodes.pod("preemptor", requests=most, priorityClassName=namespace.name, **own))
                namespace.until("the victim's deletion to be held", held.is_set)
                namespace.create(nodes.pod("unrelated", **own))
                meanwhile = namespace.until("the unrelated pod to be bound, or to stay queued", progress)
                if answered.is_set():
                    raise ClusterError("too slow to judge: the deletion could be held no longer")
            finally:
                released.set()
            namespace.wait("Pod", "victim-0", lambda pod: dig(pod, "metadata.deletionTimestamp"), "to be preempted")

        nodes.wait_bound("unrelated")
        if meanwhile == "queued":
            assert not scheduler.total(GOROUTINES), "it preempts in the background, and still binds nothing meanwhile"
            return observed.absent("the unrelated pod waits until the victim's deletion is answered")
        cluster.until("the preemption to be counted", lambda: scheduler.total(GOROUTINES, result="success"))
        namespace.delete("Pod", "victim-0", grace_seconds=0)
        nodes.wait_bound("preemptor")
    return observed.present()
