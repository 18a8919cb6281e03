import pytest

from ..verbs import CONDITIONS, take_the_verbs
from .absence import is_unserved


@pytest.mark.behaviour(
    "core/flow-control-verbs",
    default="1.20",
    needs="cluster-changes",
    uses="watches",
    docs="https://kubernetes.io/docs/concepts/cluster-administration/flow-control/",
    seconds=2,
)
def test_flow_control_verbs(cluster, namespace, observed):
    """FlowSchema and PriorityLevelConfiguration MUST take the verbs, and a precedence above 10000 MUST be refused.

    They are served whatever their gate says. api/priority-and-fairness shows their effect.
    """
    if is_unserved(cluster, "flowcontrol.apiserver.k8s.io", ("v1", "v1beta3", "v1beta2", "v1beta1"), "flowschemas"):
        return observed.absent("FlowSchema is not served")

    def schema(precedence):
        rule = {
            "subjects": [{"kind": "User", "user": {"name": f"{namespace.name}-nobody"}}],
            "nonResourceRules": [{"verbs": ["get"], "nonResourceURLs": ["/version"]}],
        }
        spec = {"matchingPrecedence": precedence, "priorityLevelConfiguration": {"name": "catch-all"}, "rules": [rule]}
        return {"kind": "FlowSchema", "spec": spec}

    take_the_verbs(cluster, namespace, schema(9041), change={"spec": {"matchingPrecedence": 9043}}, statuses=CONDITIONS)
    above, last = (
        cluster.try_create(schema(precedence) | {"metadata": {"name": namespace.name}}, dry_run=True)
        for precedence in (10001, 10000)
    )
    assert above.refused("spec.matchingPrecedence"), f"a precedence of 10001 should be refused, but: {above}"
    assert last.ok, f"a precedence of 10000 should be accepted, but: {last}"

    is_old = cluster.api_version("PriorityLevelConfiguration").endswith(("v1beta1", "v1beta2"))
    shares = "assuredConcurrencyShares" if is_old else "nominalConcurrencyShares"
    # So few shares take next to nothing from the cluster's own levels.
    spec = {"type": "Limited", "limited": {shares: 1, "limitResponse": {"type": "Reject"}}}
    level, change = {"kind": "PriorityLevelConfiguration", "spec": spec}, {"spec": {"limited": {shares: 2}}}
    take_the_verbs(cluster, namespace, level, change=change, statuses=CONDITIONS)
    return observed.present()
