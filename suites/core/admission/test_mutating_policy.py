import pytest

from kubematrix.testing import dig

from ..verbs import take_the_verbs
from .hooks import MARK
from .policies import NEW_DEPLOYMENTS, deployment, named, within

MORE_REPLICAS = "[JSONPatch{op: 'replace', path: '/spec/replicas', value: object.spec.replicas + 5}]"
ANNOTATION = "Object{metadata: Object.metadata{annotations: {'greeting': 'hello ' + object.metadata.name}}}"
POLICY = {
    "kind": "MutatingAdmissionPolicy",
    "spec": {
        "matchConstraints": NEW_DEPLOYMENTS,
        "reinvocationPolicy": "Never",
        "mutations": [
            {"patchType": "JSONPatch", "jsonPatch": {"expression": MORE_REPLICAS}},
            {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": ANNOTATION}},
        ],
    },
}


def binding(policy, label):
    return {"kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": policy, "matchResources": within(label)}}


def changeable(thing):
    return dig(thing, "spec.replicas"), dig(thing, "metadata.annotations.greeting")


@pytest.mark.behaviour(
    "core/mutating-policy",
    gate="MutatingAdmissionPolicy",
    alpha="1.32",
    default="1.36",
    stable="1.36",
    needs="cluster-changes",
    uses=("admission-policies", "watches"),
    docs="https://kubernetes.io/docs/reference/access-authn-authz/mutating-admission-policy/",
    seconds=4,
)
def test_mutating_policy(cluster, namespace, observed):
    """A bound policy MUST change a new Deployment's replicas by JSON patch, and annotate it by apply configuration.

    Policies and bindings take the verbs. In a namespace outside the binding, the Deployment is stored as sent.
    """
    if not cluster.serves("MutatingAdmissionPolicy"):
        assert cluster.serves("MutatingWebhookConfiguration"), "admissionregistration.k8s.io is not served at all"
        return observed.absent("no version has such policies")
    name = namespace.name
    inside = cluster.new_namespace({MARK: name})
    cluster.create(named(POLICY, name))
    cluster.create(named(binding(name, name), name))
    inside.until(
        "the bound policy to change a new Deployment",
        lambda: changeable(inside.try_create(deployment(inside, "dry", 2), dry_run=True).body),
        lambda found: found == (7, "hello dry"),
        seconds=45,
    )
    for place, where, wanted in ((inside, "within", (8, "hello web")), (namespace, "outside", (3, None))):
        place.create(deployment(place, "web", 3))
        stored = changeable(place.get("Deployment", "web"))
        assert stored == wanted, f"{where} the binding, replicas and annotation should be {wanted}, but are {stored}"

    take_the_verbs(cluster, namespace, POLICY, change={"spec": {"failurePolicy": "Ignore"}})
    idle = binding(f"{name}-none", f"{name}-nowhere")
    take_the_verbs(cluster, namespace, idle, change={"spec": {"policyName": f"{name}-neither"}})
    return observed.present()
