import pytest

from kubematrix.testing import dig

from ..samples import SELECTED, pod, send


@pytest.mark.behaviour(
    "scheduling/spread-selector-merge",
    gate="MatchLabelKeysInPodTopologySpreadSelectorMerge",
    default="1.34",
    breaking=True,
    remedy="Let pods from 1.32 be scheduled before 1.34, and expect a pod's selector to differ from its template's.",
    docs="https://kep.k8s.io/3243",
)
def test_spread_selector_merge(namespace, observed):
    """A new pod's spread selector MUST gain the pod's own value of each of its matchLabelKeys."""

    def attempt(**keys):
        constraint = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule", **keys}
        constraints = [constraint | {"labelSelector": {"matchLabels": SELECTED}}]
        _, reply = send(namespace, pod(labels=SELECTED | {"version": "v7"}, topologySpreadConstraints=constraints), "a")
        return dig(reply.require(), "spec.topologySpreadConstraints[0].labelSelector.matchExpressions")

    plain, merged = attempt(), attempt(matchLabelKeys=["version"])
    assert plain is None
    if merged is None:
        return observed.absent("the selector is stored as it was sent")
    assert merged == [{"key": "version", "operator": "In", "values": ["v7"]}]
    return observed.present()
