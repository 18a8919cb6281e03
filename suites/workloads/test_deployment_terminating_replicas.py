import pytest

from kubematrix.testing import dig

from ..samples import workload


@pytest.mark.behaviour(
    "workloads/deployment-terminating-replicas",
    gate="DeploymentReplicaSetTerminatingReplicas",
    alpha="1.33",
    default="1.35",
    needs=["controllers", "node"],
    follows="control-plane",
    docs="https://kep.k8s.io/3973",
    seconds=7,
)
def test_deployment_terminating_replicas(namespace, observed):
    """A Deployment's status MUST count its pods that are terminating, for as long as they are."""
    namespace.create(workload(script="sleep 86400")(namespace, "a"))
    name = namespace.until("its pod", lambda: namespace.list("Pod"))[0]["metadata"]["name"]
    counted = namespace.wait("Deployment", "a", lambda one: dig(one, "status.replicas") == 1, "to count its pod")
    if "terminatingReplicas" not in counted["status"]:
        return observed.absent("the status has no such count")
    assert counted["status"]["terminatingReplicas"] == 0
    namespace.wait_ready(name)  # it ignores SIGTERM
    try:
        namespace.delete("Pod", name, grace_seconds=600)
        namespace.wait("Deployment", "a", lambda one: one["status"]["terminatingReplicas"] == 1, "to count it")
    finally:
        namespace.delete("Pod", name, grace_seconds=0)  # whether a kubelet heeds a shorter grace is not the subject
    namespace.wait("Deployment", "a", lambda one: one["status"]["terminatingReplicas"] == 0, "to forget it")
    return observed.present()
