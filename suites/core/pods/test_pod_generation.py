import pytest

from kubematrix.testing import dig

from ...workloads.reported import UNSCHEDULED

SENT = 73
BURST = 40


@pytest.mark.behaviour(
    "core/pod-generation",
    gate="PodObservedGenerationTracking",
    alpha="1.33",
    default="1.34",
    stable="1.35",
    needs="node",
    docs="https://kubernetes.io/docs/concepts/workloads/pods/#pod-generation",
    seconds=4,
)
def test_pod_generation(namespace, observed):
    """A pod's generation MUST count from 1 the changes of its spec and its deletion, and the kubelet MUST catch up.

    A generation that the client sends is ignored, and a new label or status leaves it as it is.
    """

    def expect(pod, generation, after):
        seen = pod["metadata"].get("generation")
        assert seen == generation, f"after {after}, the generation should be {generation}, but is {seen}"

    def create(name, **spec):
        manifest = namespace.pod(name, **spec)
        manifest["metadata"]["generation"] = SENT
        return namespace.create(manifest)

    def patch(name, change, **options):
        return namespace.patch("Pod", name, change, style="strategic", **options)

    unbound = create("unbound", **UNSCHEDULED)
    changed = patch("unbound", {"spec": {"containers": [{"name": "main", "image": "localhost/kubematrix/none:2"}]}})
    if unbound["metadata"].get("generation") == changed["metadata"].get("generation") == SENT:
        return observed.absent("the generation stays whatever the client sent")
    expect(unbound, 1, "the creation")
    expect(changed, 2, "a new image")

    expect(create("counted"), 1, "the creation")
    running = namespace.wait_ready("counted")
    expect(running, 1, "the start")
    if (first := dig(running, "status.observedGeneration")) is None:
        return observed.absent("the generation is counted, but the status doesn't say which one the kubelet has seen")
    assert first == 1, f"the kubelet should have observed the generation 1, but names {first}"
    expect(patch("counted", {"metadata": {"labels": {"new": "label"}}}), 1, "a new label")
    noted = {"status": {"conditions": [{"type": "kubematrix.test/noted", "status": "True"}]}}
    expect(patch("counted", noted, subresource="status"), 1, "a new status")
    tolerations = [*running["spec"].get("tolerations", []), {"key": "kubematrix.test/any", "operator": "Exists"}]
    expect(patch("counted", {"spec": {"tolerations": tolerations}}), 2, "a new toleration")
    last = 2 + BURST
    for generation in range(3, last + 1):
        expect(patch("counted", {"spec": {"activeDeadlineSeconds": 9000 - generation}}), generation, "a new deadline")
    namespace.wait(
        "Pod",
        "counted",
        lambda pod: dig(pod, "status.observedGeneration") == last,
        f"to have the observedGeneration {last}",
        seconds=45,
    )
    expect(namespace.delete("Pod", "counted"), last + 1, "a graceful deletion")
    return observed.present()
