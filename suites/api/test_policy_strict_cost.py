import pytest

from kubematrix.testing import ObjectsWith

from ..samples import send, thing
from .admission import REFUSAL, THREE_CHECKS, authorizer_checks, policy_with_binding


@pytest.mark.behaviour(
    "api/policy-strict-cost",
    gate="StrictCostEnforcementForVAP",
    alpha="1.30.2",
    default="1.32",
    stable="1.32",
    needs="cluster-changes",
    docs="https://kubernetes.io/docs/reference/using-api/cel/#resource-constraints",
    breaking=True,
    affects=ObjectsWith("spec.validations[].expression", THREE_CHECKS, kind="ValidatingAdmissionPolicy"),
    harm="may-stop",
    remedy="Split each expression that evaluates more than two authorizer checks, or that makes heavy use of the "
    "list, regex or URL libraries.",
    seconds=3,
)
def test_policy_strict_cost(cluster, namespace, observed):
    """A policy's expression MUST exceed its cost limit with three authorizer checks, and not with two."""
    if not cluster.serves("admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy"):
        assert cluster.serves("ValidatingWebhookConfiguration")
        return observed.absent("v1 has no policies")
    name = "object.metadata.name"
    expression = (
        f"{name} == 'three' ? {authorizer_checks(3)} : {name} == 'two' ? {authorizer_checks(2)} : {name} != 'no'"
    )
    here = {"matchLabels": {"kubernetes.io/metadata.name": namespace.name}}
    policy, _ = map(cluster.create, policy_with_binding(namespace.name, expression, namespaceSelector=here))

    def attempt(name):
        return send(namespace, thing("ConfigMap"), name)[1]

    namespace.until("the policy to be in force", lambda: REFUSAL in attempt("no").message, judged=False)
    attempt("two").require()
    if (reply := attempt("three")).ok:
        return observed.absent("three checks are admitted too")
    assert "cost limit exceeded" in reply.message, reply
    observed.affected(policy, control=policy_with_binding(namespace.name, authorizer_checks(2))[0])
    return observed.present()
