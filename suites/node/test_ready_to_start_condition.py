import pytest

from kubematrix.testing import condition


@pytest.mark.behaviour(
    "node/ready-to-start-condition",
    gate="PodReadyToStartContainersCondition",
    alpha="1.28",
    default="1.29",
    needs="node",
    breaking=True,
    remedy="Select a pod's conditions by their type, and not by position.",
    docs="https://kep.k8s.io/3085",
    seconds=6,
)
def test_ready_to_start_condition(namespace, observed):
    """A pod's condition PodReadyToStartContainers MUST be false while a volume is missing, and true once it runs."""
    mount = {"volumeMounts": [{"name": "late", "mountPath": "/late"}]}
    namespace.create(namespace.pod("a", container=mount, volumes=[{"name": "late", "configMap": {"name": "late"}}]))
    waiting = namespace.wait(
        "Pod", "a", lambda one: condition(one, "Initialized"), "to reach its kubelet", judged=False
    )
    namespace.create("configmap.yaml", name="late", data={})
    seen = [condition(one, "PodReadyToStartContainers").get("status") for one in (waiting, namespace.wait_ready("a"))]
    if seen == [None, None]:
        return observed.absent("it has no such condition")
    assert seen == ["False", "True"]
    return observed.present()
