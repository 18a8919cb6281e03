import pytest

from kubematrix.parts.webhooks import admission_webhook

from ..samples import send, thing
from .admission import REFUSAL, names_seen, refuse


@pytest.mark.behaviour(
    "api/webhook-match-conditions",
    gate="AdmissionWebhookMatchConditions",
    alpha="1.27",
    default="1.28",
    stable="1.30",
    needs=["cluster-changes", "machines"],
    docs="https://kep.k8s.io/3716",
    seconds=3,
)
def test_webhook_match_conditions(cluster, namespace, observed):
    """A webhook with matchConditions MUST be called for an object that meets them, and for no other."""
    fields = {"matchConditions": [{"name": "by-name", "expression": "object.metadata.name == 'matching'"}]}
    with admission_webhook(cluster, namespace, refuse, resources=["configmaps"], fields=fields) as webhook:
        matching, other = (send(namespace, thing("ConfigMap"), name)[1] for name in ("matching", "other"))
    assert REFUSAL in matching.message, matching
    if "matchConditions" not in webhook.configuration["webhooks"][0] and REFUSAL in other.message:
        return observed.absent("the conditions are dropped, and the webhook refuses both")
    assert other.ok and names_seen(webhook) == ["matching"], other
    return observed.present()
