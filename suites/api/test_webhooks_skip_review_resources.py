import pytest

from kubematrix.parts.webhooks import admission_webhook
from kubematrix.testing import ObjectsWith

from ..samples import send, thing
from ..tables import NEVER_SEEN
from .admission import REFUSAL, refuse

REVIEWS = "localsubjectaccessreviews"
RULE = {"apiGroups": ["", "authorization.k8s.io"], "apiVersions": ["v1"], "operations": ["CREATE"]}
_HOLDS = r'(?=.*"{}":\[[^\]]*"({})")'
_GROUPS = r"auth(entication|orization)\.k8s\.io"
_RESOURCES = "(token|selfsubject(rules)?|(self|local)?subjectaccess)reviews"
# A rule for everything, as policy engines have, is not aimed at reviews.
NAMES_REVIEWS = (
    f'(?=.*"({_GROUPS}|{_RESOURCES})")'
    + _HOLDS.format("apiGroups", rf"\*|{_GROUPS}")
    + _HOLDS.format("resources", rf"\*|\*/\*|{_RESOURCES}")
    + _HOLDS.format("operations", r"\*|CREATE")
    + ".*"
)


@pytest.mark.behaviour(
    "api/webhooks-skip-review-resources",
    gate="ExcludeAdmissionWebhookVirtualResources",
    default="1.37",
    needs=["cluster-changes", "machines"],
    docs="https://kep.k8s.io/5793",
    breaking=True,
    affects=ObjectsWith(
        "webhooks[].rules[]", NAMES_REVIEWS, kind="ValidatingWebhookConfiguration|MutatingWebhookConfiguration"
    ),
    harm="differs",
    remedy="If the webhook judges token or access reviews, move that check to an authorizer, or turn the gate off.",
    unverified=NEVER_SEEN,
    seconds=3,
)
def test_webhooks_skip_review_resources(cluster, namespace, observed):
    """An admission webhook MUST NOT be called for an access review, even if its rules name that resource."""
    spec = {"user": "nobody", "resourceAttributes": {"namespace": namespace.name, "verb": "get", "resource": "pods"}}
    review = {"metadata": {"namespace": namespace.name}, "spec": spec}
    rules = [RULE | {"resources": ["configmaps", REVIEWS]}]
    with admission_webhook(cluster, namespace, refuse, fields={"rules": rules}) as webhook:
        assert REFUSAL in send(namespace, thing("ConfigMap"), "control")[1].message
        reply = namespace.api.request("POST", namespace.path("LocalSubjectAccessReview"), review)
    seen = REVIEWS in [request["resource"]["resource"] for request in webhook.requests]
    others = [RULE | {"resources": ["configmaps"]}, RULE | {"apiGroups": ["*"], "resources": ["*"]}]
    other = webhook.configuration | {"webhooks": [{"rules": others}]}
    observed.affected(webhook.configuration, control=other)
    if seen:
        assert REFUSAL in reply.message, reply
        return observed.absent("the webhook is called, and refuses the review")
    assert reply.status == 201 and "allowed" in reply.body["status"], reply
    return observed.present()
