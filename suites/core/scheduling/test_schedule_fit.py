import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from .placement import NEEDS, SECONDS, node_of, wait_turned_down

REASON = "Insufficient cpu"


@pytest.mark.behaviour(
    "core/schedule-fit",
    needs=NEEDS,
    uses=("scheduler",),
    docs="https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/",
    seconds=3,
)
def test_schedule_fit(cluster, namespace, observed):
    """A pod that asks for more CPU than any one node has left MUST stay pending, with an event that names CPU.

    A smaller pod is bound meanwhile. The waiting one is bound when a pod that fills a node is deleted.
    """
    # So large that the pods of the cluster's DaemonSets make no difference.
    with fake_nodes(cluster, namespace, 2, resources={"cpu": "100"}) as nodes:

        def create(name, cpus):
            return namespace.create(nodes.pod(name, requests={"cpu": str(cpus)}))

        create("first", 70)
        create("second", 70)
        freed, kept = node_of(namespace, "first"), node_of(namespace, "second")
        assert freed != kept, f"two pods of 70 CPUs should not share a node of 100, but both are on {freed}"
        create("waiting", 31)
        wait_turned_down(namespace, "waiting", REASON)
        namespace.until(
            f"a FailedScheduling event that says {REASON!r}",
            lambda: [(event.get("reason"), event.get("message", "")) for event in namespace.events("waiting")],
            lambda events: any(reason == "FailedScheduling" and REASON in text for reason, text in events),
            seconds=SECONDS,
        )
        create("small", 25)
        node_of(namespace, "small")
        wait_turned_down(namespace, "waiting", REASON)

        namespace.delete("Pod", "first", grace_seconds=0)
        chosen = node_of(namespace, "waiting")
        assert chosen == freed, f"the waiting pod should be bound to the freed node {freed}, but is on {chosen}"
    return observed.present()
