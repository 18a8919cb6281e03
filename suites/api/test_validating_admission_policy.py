import pytest

from ..samples import send, thing, workload


@pytest.mark.behaviour(
    "api/validating-admission-policy",
    default="1.30",
    covers="ValidatingAdmissionPolicy",
    needs="cluster-changes",
    docs="https://kep.k8s.io/3488",
    seconds=4,
)
def test_validating_admission_policy(cluster, namespace, observed):
    """A v1 policy that is bound to a namespace MUST refuse what breaks its rule there, and admit the rest."""
    version = "admissionregistration.k8s.io/v1"
    if not cluster.serves(f"{version}/ValidatingAdmissionPolicy"):
        assert cluster.serves(f"{version}/ValidatingWebhookConfiguration")
        return observed.absent("v1 has no policies")
    rule = {"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["deployments"]}
    validations = [{"expression": "object.spec.replicas <= 5", "message": "too many"}]
    policy = {"matchConstraints": {"resourceRules": [rule]}, "validations": validations}
    here = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace.name}}}
    binding = {"policyName": namespace.name, "validationActions": ["Deny"], "matchResources": here}
    cluster.create(thing("ValidatingAdmissionPolicy", version, spec=policy)(namespace, namespace.name))
    cluster.create(thing("ValidatingAdmissionPolicyBinding", version, spec=binding)(namespace, namespace.name))

    def attempt(replicas, place=namespace):
        return send(place, workload(spec={"replicas": replicas}), "web")[1]

    namespace.until("six replicas to be refused", lambda: attempt(6), lambda reply: "too many" in reply.message)
    attempt(5).require()
    attempt(6, cluster.new_namespace()).require()
    return observed.present()
