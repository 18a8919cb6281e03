import secrets

import pytest

from kubematrix.parts.webhooks import admission_webhook
from kubematrix.testing import dig

from ...api.admission import names_seen
from .hooks import KINDS, NEEDS, change_webhook, config_map, idle_configuration


def all_but(name):
    """Two conditions, as one that holds must not outweigh one that doesn't."""
    return [
        {"name": "new", "expression": "request.operation == 'CREATE'"},
        {"name": "not-spared", "expression": f"!object.metadata.name.startsWith('{name}')"},
    ]


def patch(request):
    return [{"op": "add", "path": "/data/patched", "value": "yes"}]


def check_bad_condition(cluster, namespace, kind):
    bad = idle_configuration(
        namespace, kind, matchConditions=[{"name": "bad", "expression": "object.metadata.name =="}]
    )
    reply = cluster.try_create(bad | {"metadata": {"name": namespace.name}})
    assert reply.refused("webhooks[0].matchConditions[0].expression", "compilation failed"), (
        f"a {kind} whose condition doesn't compile should be refused, but: {reply}"
    )


def check_conditions(cluster, namespace, webhook, mutating):
    def reaches(prefix, **options):
        made = config_map(f"{prefix}-{secrets.token_hex(3)}", sent="yes")
        stored = namespace.try_create(made, **options).require()
        return made["metadata"]["name"] in names_seen(webhook), bool(dig(stored, "data.patched"))

    def check(spared, other, stored):
        assert stored.get("matchConditions") == all_but(spared), f"the conditions should be stored, but: {stored}"
        assert reaches(spared) == (False, False), f"the excluded ConfigMap reached the webhook: {names_seen(webhook)}"
        assert reaches(other) == (True, mutating), f"the ConfigMap {other} should be reviewed, and patched if mutating"

    check("apple", "pear", webhook.configuration["webhooks"][0])
    updated = change_webhook(cluster, webhook, "matchConditions", all_but("pear"))
    namespace.until("the new conditions to be in force", lambda: reaches("apple", dry_run=True)[0], seconds=45)
    check("pear", "apple", updated)


@pytest.mark.behaviour(
    "core/webhook-match-conditions",
    gate="AdmissionWebhookMatchConditions",
    alpha="1.27",
    default="1.28",
    stable="1.30",
    needs=NEEDS,
    uses=("webhooks",),
    docs="https://kep.k8s.io/3716",
    seconds=3,
)
def test_webhook_match_conditions(cluster, namespace, observed):
    """An object that a webhook's matchConditions exclude MUST NOT reach it, also after the conditions are changed.

    Both kinds of configuration store and update them, and refuse one that doesn't compile. An object with another name
    reaches the webhook, and is patched.
    """
    for mutating, kind in KINDS.items():
        review = patch if mutating else lambda request: None
        options = {"resources": ["configmaps"], "mutating": mutating, "fields": {"matchConditions": all_but("apple")}}
        with admission_webhook(cluster, namespace, review, **options) as webhook:
            if not mutating and "matchConditions" not in webhook.configuration["webhooks"][0]:
                namespace.create(config_map("apple"))
                assert "apple" in names_seen(webhook), "the conditions were dropped, and yet the webhook was not called"
                return observed.absent("the conditions are dropped, and the webhook gets what they exclude")
            check_conditions(cluster, namespace, webhook, mutating)
        check_bad_condition(cluster, namespace, kind)
    return observed.present()
