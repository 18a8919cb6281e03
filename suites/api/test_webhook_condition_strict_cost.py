import pytest

from kubematrix.parts.webhooks import admission_webhook
from kubematrix.testing import ObjectsWith

from ..samples import send, thing
from .admission import THREE_CHECKS, authorizer_checks, names_seen


@pytest.mark.behaviour(
    "api/webhook-condition-strict-cost",
    gate="StrictCostEnforcementForWebhooks",
    alpha="1.30.2",
    default="1.32",
    stable="1.32",
    needs=["cluster-changes", "machines"],
    docs="https://kubernetes.io/docs/reference/using-api/cel/#resource-constraints",
    breaking=True,
    affects=ObjectsWith(
        "webhooks[].matchConditions[].expression",
        THREE_CHECKS,
        kind="ValidatingWebhookConfiguration|MutatingWebhookConfiguration",
    ),
    harm="may-stop",
    remedy="Split each of a webhook's matchConditions that evaluates more than two authorizer checks, or that makes "
    "heavy use of the list, regex or URL libraries.",
    seconds=3,
)
def test_webhook_condition_strict_cost(cluster, namespace, observed):
    """A webhook's match condition MUST exceed its cost limit with three authorizer checks, and not with two."""
    expression = f"object.metadata.name == 'three' ? {authorizer_checks(3)} : {authorizer_checks(2)}"
    fields = {"failurePolicy": "Fail", "matchConditions": [{"name": "costly", "expression": expression}]}
    with admission_webhook(cluster, namespace, lambda _: None, resources=["configmaps"], fields=fields) as webhook:
        two, three = (send(namespace, thing("ConfigMap"), name)[1] for name in ("two", "three"))
    seen = names_seen(webhook)
    assert two.ok and "two" in seen, two
    if three.ok and "three" in seen:
        return observed.absent("the webhook is called after three checks too")
    assert "cost limit exceeded" in three.message and "three" not in seen, three
    cheaper = {"webhooks": [{"matchConditions": [{"expression": authorizer_checks(2)}]}]}
    observed.affected(webhook.configuration, control=webhook.configuration | cheaper)
    return observed.present()
