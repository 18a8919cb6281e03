import pytest

GPU = "nvidia.com/gpu"


@pytest.mark.behaviour(
    "scheduling/extended-resource-whole-number",
    docs="https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#extended-resources",
    seconds=1,
    unverified="It has never failed, as no setting turns that validation off.",
)
def test_extended_resource_whole_number(namespace, observed):
    """A request for an extended resource MUST be a whole number, and equal to its limit.

    Fractions and percentages of a GPU are vendors' additions.
    """

    def try_pod(request, limit):
        resources = {"requests": {GPU: request}, "limits": {GPU: limit}}
        return namespace.try_create(namespace.pod("any", container={"resources": resources}), dry_run=True)

    try_pod("1", "1").require()
    fraction, unequal = try_pod("0.5", "0.5"), try_pod("1", "2")
    assert fraction.refused("spec.containers[0].resources", "must be an integer"), fraction
    assert unequal.refused("spec.containers[0].resources", "must be equal to"), unequal
    return observed.present()
