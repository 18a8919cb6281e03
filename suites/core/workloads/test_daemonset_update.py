import pytest

from kubematrix.testing import dig

from ..verbs import take_the_verbs
from .pods import (
    GATED,
    WATCHED,
    controller,
    cover,
    having,
    node_names,
    on_nodes,
    roll,
    template,
    wait_status,
    watch_pods,
)

MOST_NODES = 3


def wait_revisions(namespace, wanted):
    def numbers():
        revisions = namespace.list("ControllerRevision", labels={"app": "daemon"})
        return sorted((one["revision"], dig(one, "data.spec.template.metadata.labels.version")) for one in revisions)

    what = f"ControllerRevisions with the numbers and versions {wanted}"
    namespace.until(what, numbers, lambda seen: seen == wanted, seconds=45)


@pytest.mark.behaviour(
    "core/daemonset-update",
    needs=["controllers", "multi-node"],
    follows="control-plane",
    uses=WATCHED,
    docs="https://kubernetes.io/docs/tasks/manage-daemon/update-daemon-set/",
    seconds=18,
)
def test_daemonset_update(cluster, namespace, observed):
    """A DaemonSet MUST update one node at a time, and on a rollback leave alone the pods that it had not reached.

    Each template is kept as a ControllerRevision, a kind that must take the usual verbs. Up to three nodes take part.
    """
    nodes = node_names(cluster, MOST_NODES)

    def version(number, **options):
        return template(namespace, "daemon", number, **on_nodes(*nodes), **options)

    def wait_for_all(number):
        what = f"a ready pod of version {number} on each of {nodes}, and no other"
        state = pods.wait(what, lambda state: cover(state, nodes, version=number, ready=True), seconds=90)
        wait_status(namespace, "DaemonSet", "daemon", updatedNumberScheduled=len(nodes), numberAvailable=len(nodes))
        return {pod.uid for pod in state}

    with watch_pods(namespace) as pods:
        namespace.create(controller("DaemonSet", version("1")))
        first = wait_for_all("1")
        with pods.never("two nodes without a ready pod", lambda state: len(having(state, ready=True)) < len(nodes) - 1):
            roll(namespace, "DaemonSet", version("2"))
            second = wait_for_all("2")
            assert not first & second, f"an update must replace every pod, but {first & second} stayed"
            wait_revisions(namespace, [(1, "1"), (2, "2")])

            roll(namespace, "DaemonSet", version("3", **GATED))
            stuck = pods.wait("a running pod of version 3", lambda state: having(state, version="3", phase="Running"))
            wait_status(namespace, "DaemonSet", "daemon", updatedNumberScheduled=1, numberUnavailable=1)
            unreached = {pod.uid for pod in having(stuck, version="2", ready=True)}
            roll(namespace, "DaemonSet", version("2"))
            kept = wait_for_all("2") & second
    assert kept == unreached, f"a rollback must keep the pods {unreached}, which the update had not reached, not {kept}"
    wait_revisions(namespace, [(1, "1"), (3, "3"), (4, "2")])

    # The server compares `data` byte by byte, and a patch takes out the spaces that our JSON would have in it.
    revision = {"kind": "ControllerRevision", "revision": 7, "data": {}}
    take_the_verbs(cluster, namespace, revision, change={"revision": 8})
    return observed.present()
