import pytest

from kubematrix.testing import Field, PodsWith

from ..tables import NEVER_SEEN
from . import pod_level


@pytest.mark.behaviour(
    "node/empty-pod-resources-qos",
    gate="PodLevelResourcesFixKubeletQOSClass",
    also_gates="PodLevelResources",
    default="1.37",
    breaking=True,
    remedy="Remove an empty spec.resources before the upgrade. Such pods were BestEffort, "
    "and new ones get the class that their containers' resources give.",
    affects=PodsWith("resources", r"\{\}", also=Field("containers[].resources.*.*")),
    docs=pod_level.DOCS,
    unverified=NEVER_SEEN,
)
def test_empty_pod_resources_qos(namespace, observed):
    """A pod whose own spec.resources is empty MUST get its QoS class from its containers."""
    control = namespace.pod("a", container={"resources": {"limits": {"cpu": "30m", "memory": "24Mi"}}})
    subject = control | {"spec": control["spec"] | {"resources": {}}}
    assert namespace.try_create(control, dry_run=True).require()["status"]["qosClass"] == "Guaranteed"
    reply = namespace.try_create(subject, dry_run=True)
    if reply.dropped("spec.resources"):
        return observed.absent("a pod has no resources of its own")
    if (found := reply.require()["status"]["qosClass"]) == "BestEffort":
        return observed.absent("it is BestEffort")
    assert found == "Guaranteed"
    observed.affected(subject, control=control)
    return observed.present()
