"""Full nodes, and pods of several priorities."""

from .placement import SECONDS, is_leaving, node_of

DOCS = "https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/"
SLOT = "kubematrix.test/slot"
"""Only the test's pods want it, so displacing a DaemonSet's pod from the node would gain nothing."""


def priority_classes(cluster, namespace, *ranks):
    """Makes one for each rank, in rising order, and returns their names by rank."""
    names = {rank: f"{namespace.name}-{rank}" for rank in ranks}
    for value, name in enumerate(names.values(), start=11):
        cluster.create({"kind": "PriorityClass", "metadata": {"name": name}, "value": value})
    namespace.until(
        "admission to know the priority classes",
        lambda: namespace.try_create(namespace.pod("dry", priorityClassName=name), dry_run=True),
        lambda reply: reply.ok,
        seconds=SECONDS,
        judged=False,
    )
    return names


def fill(namespace, nodes, classes):
    """Binds one pod for each rank, which is also its name."""
    for rank, name in classes.items():
        namespace.create(nodes.pod(rank, requests={SLOT: "1"}, priorityClassName=name))
    for rank in classes:
        node_of(namespace, rank)


def wait_victims(namespace, preemptor):
    return namespace.until(
        f"the pod {preemptor} to displace another",
        lambda: [pod["metadata"]["name"] for pod in namespace.list("Pod") if is_leaving(pod)],
        seconds=SECONDS,
    )
