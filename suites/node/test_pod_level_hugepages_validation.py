import pytest

from .pod_level import DOCS, pod_with


def limits(huge_pages, memory):
    return {"limits": {"hugepages-2Mi": huge_pages, "memory": memory}}


@pytest.mark.behaviour(
    "node/pod-level-hugepages-validation", gate="PodLevelResources", default="1.34", docs=DOCS, seconds=1
)
def test_pod_level_hugepages_validation(namespace, observed):
    """Containers whose huge page limits add up to more than their pod's MUST be refused, with that sum as the cause.

    With the gate on, 1.33 refuses them too, but for their requests, and 1.32 takes no huge pages for a pod.
    """

    def create(containers):
        pod = pod_with(namespace, "huge", limits("6Mi", "128Mi"), *[limits("4Mi", "32Mi")] * containers)
        return namespace.try_create(pod, dry_run=True)

    one, two = create(1), create(2)
    if two.dropped("spec.resources"):
        return observed.absent("the pod's resources were dropped, and the containers accepted")
    if one.status == 422 and 'Unsupported value: "hugepages-2Mi"' in one.message:
        return observed.absent("a pod can't have huge pages")
    one.require()
    assert two.status == 422, two
    if "aggregate container limits of 8Mi" not in two.message:
        assert "aggregate container requests of 8Mi" in two.message
        return observed.absent("only the requests are checked")
    return observed.present()
