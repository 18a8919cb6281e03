"""Pieces of admission webhooks and policies."""

from kubematrix.parts.webhooks import Refusal

REFUSAL = "the test refuses this"
NEW_CONFIGMAPS = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
THREE_CHECKS = r"(.*\.check\(){3}.*"
"""An expression that may evaluate more authorizer checks than it can afford."""


def refuse(request):
    raise Refusal(REFUSAL)


def names_seen(webhook):
    return [request["object"]["metadata"]["name"] for request in webhook.requests]


def policy_with_binding(name, expression, **binding):
    """A ValidatingAdmissionPolicy for new ConfigMaps. `binding` is that one's `matchResources`."""
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
    validations = [{"expression": expression, "message": REFUSAL}]
    policy = {"matchConstraints": {"resourceRules": [NEW_CONFIGMAPS]}, "validations": validations}
    bound = {"policyName": name, "validationActions": ["Deny"], "matchResources": binding}
    return [
        head | {"kind": "ValidatingAdmissionPolicy", "spec": policy},
        head | {"kind": "ValidatingAdmissionPolicyBinding", "spec": bound},
    ]


def authorizer_checks(count):
    """An expression that is true, and evaluates so many checks. Each costs 350,000 of the 1,000,000 allowed."""
    checks = (f"authorizer.path('/{number}').check('get').allowed()" for number in range(count))
    return f"[{', '.join(checks)}].size() == {count}"
