"""Broken clusters on which this folder's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation

FIRST = {"shared": "core-admission"}
SECOND = {"shared": "core-admission-2", "options": ("--k8s-feature-gates=MutatingAdmissionPolicy=true",)}
"""The two clusters that the rows on admission, identity, scheduling and kubectl break together."""
_WEBHOOKS = "denies", "mutates", "failure-policy", "configuration", "match-conditions"


def without_plugins(*names):
    return (f"apiserver:disable-admission-plugins={','.join(names)}",)


MUTATIONS = [
    Mutation(
        "admission webhooks are never called",
        {f"core/webhook-{name}": "the webhook to be in force" for name in _WEBHOOKS},
        flags=without_plugins("MutatingAdmissionWebhook", "ValidatingAdmissionWebhook"),
        spares=("core/validating-policy",),
        **FIRST,
    ),
    Mutation(
        "quotas and limit ranges are stored but not enforced",
        {
            **{f"core/quota-{name}": "the quota to be in force" for name in ("counts", "compute", "scopes")},
            "core/limit-range": "to give a new pod its defaults",
        },
        flags=without_plugins("ResourceQuota", "LimitRanger"),
        **FIRST,
    ),
    Mutation(
        "admission policies are stored but never run",
        {
            "core/validating-policy": "the bound policy to refuse too few replicas",
            "core/mutating-policy": "the bound policy to change a new Deployment",
        },
        flags=without_plugins("ValidatingAdmissionPolicy", "MutatingAdmissionPolicy"),
        **SECOND,
    ),
    Mutation(
        "nothing keeps the quotas' status",
        {f"core/quota-{name}": "the quota .* to count" for name in ("counts", "compute", "scopes")},
        flags=("controller-manager:controllers=*,-resourcequota",),
        spares=("core/limit-range",),
        **SECOND,
    ),
]
