import pytest

from kubematrix.testing import condition, dig, has_condition


@pytest.mark.behaviour(
    "node/pod-observed-generation",
    gate="PodObservedGenerationTracking",
    alpha="1.33",
    default="1.34",
    stable="1.35",
    needs="node",
    docs="https://kep.k8s.io/5067",
    seconds=5,
)
def test_pod_observed_generation(namespace, observed):
    """A pod's status and its Ready condition MUST name the generation of the spec that the kubelet has seen."""

    def generations(pod):
        return [dig(pod, "status.observedGeneration"), condition(pod, "Ready").get("observedGeneration")]

    if (first := generations(namespace.start(namespace.pod("a")))) == [None, None]:
        return observed.absent("the kubelet's status names no generation")
    assert first == [1, 1]
    namespace.patch("Pod", "a", {"spec": {"activeDeadlineSeconds": 9999}})
    pod = namespace.wait("Pod", "a", lambda pod: generations(pod) == [2, 2], "to have its second generation observed")
    assert has_condition(pod, "Ready")
    return observed.present()
