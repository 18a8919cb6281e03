import pytest

from kubematrix.testing import dig

from ..tables import NEVER_SEEN
from .autoscalers import CPU, autoscaler, deploy, kind


@pytest.mark.behaviour(
    "workloads/hpa-generation",
    gate="HPAGeneration",
    default="1.37",
    stable="1.38",
    needs="controllers",
    docs="https://kubernetes.io/docs/reference/kubernetes-api/workload-resources/horizontal-pod-autoscaler-v2/",
    unverified=NEVER_SEEN,
)
def test_hpa_generation(namespace, observed):
    """An autoscaler's generation MUST count the changes to its spec, and status.observedGeneration MUST follow it."""

    def generation_after(patch):
        return dig(namespace.patch(kind(namespace), "web", patch), "metadata.generation")

    namespace.create(autoscaler(namespace, "web", CPU))
    generations = generation_after({"metadata": {"labels": {"a": "b"}}}), generation_after({"spec": {"maxReplicas": 7}})
    if generations == (None, None):
        return observed.absent("it has no generation")
    assert generations == (1, 2)
    deploy(namespace, "web", 1)
    namespace.wait(kind(namespace), "web", lambda one: dig(one, "status.observedGeneration") == 2, "to be observed")
    return observed.present()
