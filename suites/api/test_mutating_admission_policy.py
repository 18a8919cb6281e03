import pytest

from kubematrix.testing import dig

from ..samples import send, thing


@pytest.mark.behaviour(
    "api/mutating-admission-policy",
    gate="MutatingAdmissionPolicy",
    alpha="1.32",
    default="1.36",
    stable="1.36",
    needs="cluster-changes",
    docs="https://kep.k8s.io/3962",
    seconds=4,
)
def test_mutating_admission_policy(cluster, namespace, observed):
    """A policy that is bound to a namespace MUST change new objects there, and nowhere else."""
    if not cluster.serves("MutatingAdmissionPolicy"):
        assert cluster.serves("MutatingWebhookConfiguration")
        return observed.absent("no version has such policies")
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    change = {"expression": 'Object{metadata: Object.metadata{labels: {"seen": "yes"}}}'}
    policy = {"matchConstraints": {"resourceRules": [rule]}, "reinvocationPolicy": "Never"}
    policy["mutations"] = [{"patchType": "ApplyConfiguration", "applyConfiguration": change}]
    here = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace.name}}}
    binding = {"policyName": namespace.name, "matchResources": here}
    cluster.create(thing("MutatingAdmissionPolicy", spec=policy)(namespace, namespace.name))
    cluster.create(thing("MutatingAdmissionPolicyBinding", spec=binding)(namespace, namespace.name))

    def label_in(place):
        return dig(send(place, thing("ConfigMap"), "a")[1].body, "metadata.labels.seen")

    assert namespace.until("a new ConfigMap to get the label", lambda: label_in(namespace)) == "yes"
    assert label_in(cluster.new_namespace()) is None
    return observed.present()
