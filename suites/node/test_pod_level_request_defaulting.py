import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from .pod_level import DOCS, memory, pod_with


@pytest.mark.behaviour(
    "node/pod-level-request-defaulting", gate="PodLevelResources", alpha="1.32", default="1.34", docs=DOCS, seconds=2
)
def test_pod_level_request_defaulting(cluster, namespace, observed):
    """A pod's limit without a request MUST gain one: the sum of its containers' requests, or else the limit.

    The scheduler must count it.
    """
    limit = memory("limits", "256Gi")
    summed = namespace.try_create(
        pod_with(namespace, "summed", limit, memory("requests", "64Gi"), memory("requests", "32Gi")), dry_run=True
    )
    bare = namespace.try_create(pod_with(namespace, "bare", limit, {}, {}), dry_run=True)
    if summed.dropped("spec.resources") and bare.dropped("spec.resources"):
        return observed.absent("the field was silently dropped")
    assert dig(summed.require(), "spec.resources.requests.memory") == "96Gi"
    assert dig(bare.require(), "spec.resources.requests.memory") == "256Gi"
    observed.present_so_far("controllers", "cluster-changes")

    with fake_nodes(cluster, namespace, resources={"memory": "255Gi"}) as nodes:
        namespace.create(pod_with(namespace, "too-large", limit, {}, {}, **nodes.placement))
        nodes.wait_unschedulable("too-large", "Insufficient memory")
        namespace.create(pod_with(namespace, "fits", limit, memory("requests", "96Gi"), {}, **nodes.placement))
        nodes.wait_bound("fits")
    return observed.present()
