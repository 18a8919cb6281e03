import pytest

from kubematrix.testing import condition, dig

from ...workloads.reported import UNSCHEDULED
from .pods import DOCS, controller, scale, template, wait_status

KIND = "ReplicationController"


@pytest.mark.behaviour(
    "core/replica-failure",
    needs=["controllers"],
    uses=("workload-controllers", "quotas", "built-in-admission"),
    docs=f"{DOCS}replicationcontroller/",
    seconds=2,
)
def test_replica_failure(namespace, observed):
    """A ReplicationController MUST report ReplicaFailure while it wants more pods than its quota allows."""

    def blames_quota(found):
        count = dig(found, "status.replicas", 0)
        assert count <= 2, f"the quota allows 2 pods, but the {KIND} has {count}"
        failure = condition(found, "ReplicaFailure")
        is_reported = (failure.get("status"), failure.get("reason")) == ("True", "FailedCreate")
        # The condition keeps its first message, which may be that the quota's status was not yet known, or a conflict.
        return count == 2 and is_reported and "two-pods" in failure.get("message", "")

    namespace.create({"kind": "ResourceQuota", "metadata": {"name": "two-pods"}, "spec": {"hard": {"pods": "2"}}})
    namespace.wait("ResourceQuota", "two-pods", lambda one: dig(one, "status.used.pods"), "to be in force", seconds=60)
    namespace.create(controller(KIND, template(namespace, "greedy", **UNSCHEDULED), replicas=3))
    namespace.wait(KIND, "greedy", blames_quota, "to have 2 pods and report ReplicaFailure for its quota", seconds=45)

    scale(namespace, KIND, "greedy", 2)
    wait_status(namespace, KIND, "greedy", replicas=2)
    namespace.wait(KIND, "greedy", lambda one: not condition(one, "ReplicaFailure"), "to drop the failure", seconds=45)
    return observed.present()
