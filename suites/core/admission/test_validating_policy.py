import pytest

from ..verbs import take_the_verbs
from .hooks import MARK
from .policies import NEW_DEPLOYMENTS, deployment, named, within

VERSION = "admissionregistration.k8s.io/v1"
POLICY = {
    "apiVersion": VERSION,
    "kind": "ValidatingAdmissionPolicy",
    "spec": {
        "matchConstraints": NEW_DEPLOYMENTS,
        "variables": [{"name": "missing", "expression": "3 - object.spec.replicas"}],
        "validations": [
            {"expression": "variables.missing <= 0", "messageExpression": "'short by ' + string(variables.missing)"}
        ],
    },
}


def binding(policy, label):
    spec = {"policyName": policy, "validationActions": ["Deny"], "matchResources": within(label)}
    return {"apiVersion": VERSION, "kind": "ValidatingAdmissionPolicyBinding", "spec": spec}


@pytest.mark.behaviour(
    "core/validating-policy",
    default="1.30",
    needs="cluster-changes",
    uses=("admission-policies", "watches"),
    docs="https://kubernetes.io/docs/reference/access-authn-authz/validating-admission-policy/",
    seconds=5,
)
def test_validating_policy(cluster, namespace, observed):
    """A bound policy that uses a variable MUST refuse a Deployment with too few replicas, in the policy's own words.

    Policies and bindings take the verbs. Enough replicas are accepted, and so are too few until a binding selects their
    namespace.
    """
    if not cluster.serves(f"{VERSION}/ValidatingAdmissionPolicy"):
        assert cluster.serves(f"{VERSION}/ValidatingWebhookConfiguration"), f"{VERSION} is not served at all"
        return observed.absent("v1 has no policies")
    policy = namespace.name
    places = {label: cluster.new_namespace({MARK: label}) for label in (f"{policy}-first", f"{policy}-second")}
    cluster.create(named(POLICY, policy))

    # By the second turn the server is known to have read the policy, so only the binding is missing.
    for label, place in places.items():
        unbound = place.try_create(deployment(place, "unbound", 2))
        assert unbound.ok, f"too few replicas should be accepted before a binding exists, but: {unbound}"
        cluster.create(named(binding(policy, label), label))
        place.until(
            "the bound policy to refuse too few replicas",
            lambda place=place: place.try_create(deployment(place, "dry", 2), dry_run=True),
            lambda reply: "short by 1" in reply.message,
            seconds=45,
        )
        few = place.try_create(deployment(place, "few", 1))
        assert few.status == 422 and "short by 2" in few.message, f"one replica should be 'short by 2', but: {few}"
        assert not place.find("Deployment", "few"), "the refused Deployment was stored"
        enough = place.try_create(deployment(place, "enough", 3))
        assert enough.ok, f"three replicas should be accepted, but: {enough}"

    statuses = [{"typeChecking": {"expressionWarnings": [{"fieldRef": "spec", "warning": word}]}} for word in "ab"]
    take_the_verbs(cluster, namespace, POLICY, change={"spec": {"failurePolicy": "Ignore"}}, statuses=statuses)
    idle = binding(f"{policy}-none", f"{policy}-nowhere")
    take_the_verbs(cluster, namespace, idle, change={"spec": {"validationActions": ["Audit"]}})
    return observed.present()
