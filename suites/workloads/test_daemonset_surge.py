import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from ..samples import SELECTED, workload
from .reported import live_pods, name_of, report, wait_pods, wait_status

SURGE = {"updateStrategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}}


@pytest.mark.behaviour(
    "workloads/daemonset-surge",
    gate="DaemonSetUpdateSurge",
    alpha="1.21",
    default="1.22",
    stable="1.25",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/1591",
    seconds=5,
)
def test_daemonset_surge(cluster, namespace, observed):
    """With maxSurge, a DaemonSet MUST put the new pod beside the old, and delete the old once the new is ready."""
    app = SELECTED["app"]
    with fake_nodes(cluster, namespace) as nodes:
        reply = namespace.try_create(workload("DaemonSet", SURGE, **nodes.placement)(namespace, "a"))
        if reply.refused("spec.updateStrategy.rollingUpdate.maxUnavailable", "cannot be 0"):
            return observed.absent("the surge is discarded, so maxUnavailable may not be 0")
        reply.require()
        old = name_of(*wait_pods(namespace, app, 1))
        node = nodes.wait_bound(old)
        report(cluster, namespace, old)
        wait_status(namespace, "DaemonSet", "a", numberAvailable=1)

        namespace.patch("DaemonSet", "a", {"spec": {"template": {"metadata": {"labels": {"edition": "new"}}}}})
        new = name_of(*namespace.until("the new pod", lambda: namespace.list("Pod", labels={"edition": "new"})))
        assert nodes.wait_bound(new) == node
        later = namespace.patch("DaemonSet", "a", {"spec": {"revisionHistoryLimit": 7}})
        wait_status(namespace, "DaemonSet", "a", observedGeneration=later["metadata"]["generation"])
        assert old in map(name_of, live_pods(namespace, app)), "the old pod went before the new one was ready"
        report(cluster, namespace, new)
        assert name_of(*wait_pods(namespace, app, 1)) == new
    return observed.present()
