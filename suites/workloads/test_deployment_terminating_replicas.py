import pytest

from kubematrix.testing import dig

from ..samples import NO_NODE, workload


@pytest.mark.behaviour(
    "workloads/deployment-terminating-replicas",
    gate="DeploymentReplicaSetTerminatingReplicas",
    alpha="1.33",
    default="1.35",
    needs="controllers",
    docs="https://kep.k8s.io/3973",
    seconds=3,
)
def test_deployment_terminating_replicas(namespace, observed):
    """A Deployment's status MUST count its pods that are terminating, for as long as they are."""
    namespace.create(workload(nodeSelector=NO_NODE)(namespace, "a"))
    name = namespace.until("its pod", lambda: namespace.list("Pod"))[0]["metadata"]["name"]
    counted = namespace.wait("Deployment", "a", lambda one: dig(one, "status.replicas") == 1, "to count its pod")
    if "terminatingReplicas" not in counted["status"]:
        return observed.absent("the status has no such count")
    assert counted["status"]["terminatingReplicas"] == 0
    namespace.patch("Pod", name, {"metadata": {"finalizers": ["kubematrix.test/hold"]}})
    try:
        namespace.delete("Pod", name)
        namespace.wait("Deployment", "a", lambda one: one["status"]["terminatingReplicas"] == 1, "to count it")
    finally:
        namespace.patch("Pod", name, {"metadata": {"finalizers": None}})
    namespace.wait("Deployment", "a", lambda one: one["status"]["terminatingReplicas"] == 0, "to forget it")
    return observed.present()
