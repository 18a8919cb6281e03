import pytest

from .flow_control import V1, User


@pytest.mark.behaviour(
    "api/flowcontrol-v1", default="1.29", needs="cluster-changes", docs="https://kep.k8s.io/1040", seconds=2
)
def test_flowcontrol_v1(cluster, namespace, observed):
    """A FlowSchema and a priority level that are written in flowcontrol.apiserver.k8s.io/v1 MUST serve their user."""
    if (reply := cluster.api.get(f"/apis/{V1}/flowschemas")).status == 404:
        return observed.absent("v1 is not served")
    reply.require()
    user = User(namespace)
    level, schema = user.give_own_level(cluster, V1)
    assert level["apiVersion"] == schema["apiVersion"] == V1
    assert user.list().headers["X-Kubernetes-PF-FlowSchema-UID"] == schema["metadata"]["uid"]
    return observed.present()
