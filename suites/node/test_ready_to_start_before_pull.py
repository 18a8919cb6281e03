import pytest

from kubematrix.parts.image_registry import image_registry
from kubematrix.testing import condition, dig, has_condition

CONDITION = "PodReadyToStartContainers"


@pytest.mark.behaviour(
    "node/ready-to-start-before-pull",
    default="1.36",
    also_gates="PodReadyToStartContainersCondition",
    needs=["node", "machines"],
    follows="node",
    docs="https://kep.k8s.io/3085",
    seconds=8,
)
def test_ready_to_start_before_pull(cluster, namespace, observed):
    """PodReadyToStartContainers MUST be true while the pod's image is still being pulled."""
    with image_registry(cluster) as registry:
        registry.answering.clear()
        pulls = {"image": registry.image, "imagePullPolicy": "IfNotPresent"}
        namespace.create(namespace.pod("pulling", container=pulls, nodeName=registry.node))
        namespace.until("the pull to begin", registry.asked.is_set, judged=False)
        later = namespace.start(namespace.pod("later", nodeName=registry.node))
        meanwhile = namespace.get("Pod", "pulling")
        registry.answering.set()
        if not condition(later, CONDITION):
            return observed.absent("a pod has no such condition")
        assert dig(meanwhile, "status.containerStatuses[0].state.waiting.reason") == "ContainerCreating"
        assert has_condition(namespace.wait_ready("pulling"), CONDITION)
    if condition(meanwhile, CONDITION)["status"] == "False":
        return observed.absent("it stays false until the pull has ended")
    assert has_condition(meanwhile, CONDITION)
    return observed.present()
