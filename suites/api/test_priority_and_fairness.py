import pytest

from .flow_control import LEVEL_HEADER, User, assert_no_flow_control


@pytest.mark.behaviour(
    "api/priority-and-fairness",
    gate="APIPriorityAndFairness",
    alpha="1.18",
    default="1.20",
    stable="1.29",
    needs=["cluster-changes"],
    docs=["https://kubernetes.io/docs/concepts/cluster-administration/flow-control/", "https://kep.k8s.io/1040"],
)
def test_priority_and_fairness(cluster, namespace, observed):
    """A FlowSchema MUST send its user's requests, and nobody else's, to its priority level, as the replies show."""
    user = User(namespace)
    if (usual := user.level()) is None:
        assert_no_flow_control(cluster)
        return observed.absent("replies name no priority level")

    level, schema = user.give_own_level(cluster)
    assert user.list().headers["X-Kubernetes-PF-FlowSchema-UID"] == schema["metadata"]["uid"]
    assert namespace.api.get(namespace.path("ConfigMap")).headers[LEVEL_HEADER] != level["metadata"]["uid"]
    cluster.delete("FlowSchema", user.name)
    cluster.until("the usual level to serve the user again", user.level, lambda uid: uid == usual)
    return observed.present()
