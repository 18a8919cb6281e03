import pytest

from kubematrix.testing import dig

from .pod_level import DOCS, memory, pod_with

LIMIT = {"containerName": "c0", "resource": "limits.memory", "divisor": "1Mi"}


@pytest.mark.behaviour(
    "node/downward-api-pod-level-limits",
    gate="PodLevelResources",
    default="1.34",
    needs=["node"],
    docs=["https://kubernetes.io/docs/concepts/workloads/pods/downward-api/", *DOCS],
    seconds=4,
)
def test_downward_api_pod_level_limits(namespace, observed):
    """For a container with no memory limit, a variable that refers to limits.memory MUST hold the pod's limit.

    Release notes speak of the Downward API as a whole. On 1.34 a downwardAPI volume still holds the node's allocatable
    memory; what it held is in the evidence, and is not judged.
    """

    def report(name, resources, **spec):
        container = {
            "env": [{"name": "LIMIT", "valueFrom": {"resourceFieldRef": LIMIT}}],
            "volumeMounts": [{"name": "facts", "mountPath": "/facts"}],
        }
        volumes = [{"name": "facts", "downwardAPI": {"items": [{"path": "limit", "resourceFieldRef": LIMIT}]}}]
        script = "echo $LIMIT; cat /facts/limit"
        namespace.create(
            pod_with(namespace, name, resources, script=script, container=container, volumes=volumes, **spec)
        )
        return [int(word) for word in namespace.output_of(name).split()]

    variable, file = report("limited", memory("limits", "131Mi"))
    if own := dig(namespace.get("Pod", "limited"), "spec.containers[0].resources.limits.memory"):
        assert namespace.list("LimitRange"), f"the container was given a limit of its own, {own}"
        pytest.skip("needs a container without a memory limit: the cluster's own LimitRange gives it one.")
    observed.note(f"the variable holds {variable}, and the volume {file}")
    if variable == 131:
        return observed.present()
    allocatable, _ = report("control", None, nodeName=namespace.get("Pod", "limited")["spec"]["nodeName"])
    assert variable == allocatable
    return observed.absent("it holds the node's allocatable memory, as in a pod with no limit")
