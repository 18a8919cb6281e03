import pytest

from .pods import DOCS, WATCHED, controller, cover, having, node_names, on_nodes, template, wait_status, watch_pods

MOST_NODES = 5


@pytest.mark.behaviour(
    "core/daemonset-placement",
    needs=["controllers", "multi-node", "cluster-changes"],
    follows="control-plane",
    uses=WATCHED,
    docs=f"{DOCS}daemonset/#running-pods-on-select-nodes",
    seconds=14,
)
def test_daemonset_placement(cluster, namespace, observed):
    """A DaemonSet MUST keep one pod on each eligible node, replace a deleted one, and follow the nodes' labels.

    Its affinity makes up to five nodes eligible. Two of them get a label of the test's own for a moment.
    """
    nodes, key = node_names(cluster, MOST_NODES), f"kubematrix.test/{namespace.name}"

    def wait_on(app, wanted, without=None):
        def is_placed(state):
            return cover(having(state, app=app), wanted, ready=True) and not having(state, uid=without)

        state = pods.wait(f"the DaemonSet {app} to have a ready pod on each of {wanted}, and no other", is_placed)
        wait_status(namespace, "DaemonSet", app, desiredNumberScheduled=len(wanted), numberReady=len(wanted))
        return having(state, app=app)

    def label(node, value):
        cluster.patch("Node", node, {"metadata": {"labels": {key: value}}})

    with watch_pods(namespace) as pods:
        namespace.create(controller("DaemonSet", template(namespace, "everywhere", **on_nodes(*nodes))))
        namespace.create(controller("DaemonSet", template(namespace, "selective", nodeSelector={key: "yes"})))
        deleted = wait_on("everywhere", nodes)[0]
        wait_on("selective", [])
        namespace.delete("Pod", deleted.name)
        first, second = nodes[:2]
        try:
            with pods.never(
                f"a pod on {second}, whose label differs", lambda state: having(state, app="selective", node=second)
            ):
                label(second, "no")
                label(first, "yes")
                wait_on("selective", [first])
            label(second, "yes")
            label(first, None)
            wait_on("selective", [second])
        finally:
            label(first, None)
            label(second, None)
        wait_on("selective", [])
        wait_on("everywhere", nodes, without=deleted.uid)
    return observed.present()
