import pytest

from kubematrix.parts.webhooks import admission_webhook
from kubematrix.testing import dig

from ...api.admission import REFUSAL, names_seen, refuse
from ..verbs import take_the_verbs
from .hooks import (
    DOCS,
    KINDS,
    NEEDS,
    assert_denied,
    change_webhook,
    config_map,
    idle_configuration,
    marked,
    only_marked,
    rules,
)

CONFIGURATIONS = [f"{kind.lower()}s" for kind in KINDS.values()]


def check_rules_are_followed(cluster, namespace, mutating):
    kind = KINDS[mutating]
    with admission_webhook(cluster, namespace, refuse, resources=["configmaps"], mutating=mutating) as webhook:

        def switch(operation, what, done):
            change_webhook(cluster, webhook, "rules/0/operations", [operation])
            namespace.until(what, lambda: namespace.try_create(config_map("dry"), dry_run=True), done, seconds=45)

        assert_denied(namespace.try_create(config_map("before")), "a new ConfigMap", REFUSAL)
        switch("UPDATE", f"a {kind} without CREATE to let new ConfigMaps pass", lambda reply: reply.ok)
        unseen = namespace.create(config_map(kind.lower()))["metadata"]["name"]
        assert unseen not in names_seen(webhook), f"a {kind} without CREATE was still called for a new ConfigMap"
        assert_denied(namespace.try_patch("ConfigMap", unseen, {"data": {"a": "b"}}), "a change", REFUSAL)
        switch("CREATE", f"a {kind} with CREATE to refuse again", lambda reply: REFUSAL in reply.message)
        assert_denied(namespace.try_create(config_map("after")), "a new ConfigMap", REFUSAL)


def check_configurations_are_exempt(cluster, namespace):
    def reach(*operations):
        operations = list(operations)
        both = rules("admissionregistration.k8s.io", CONFIGURATIONS, operations) + rules("", ["configmaps"], operations)
        return {"rules": both} | only_marked(namespace)

    def alter(request):
        return [{"op": "add", "path": "/metadata/labels/altered", "value": "yes"}]

    with (
        admission_webhook(cluster, namespace, alter, mutating=True, fields=reach("CREATE")) as altering,
        admission_webhook(cluster, namespace, refuse, fields=reach("UPDATE", "DELETE")) as protecting,
    ):
        labels = namespace.create(config_map("guarded", marked(namespace)))["metadata"]["labels"]
        assert "altered" in labels, f"the webhook should label a ConfigMap, which has {labels}"
        assert_denied(namespace.try_delete("ConfigMap", "guarded"), "deleting a ConfigMap", REFUSAL)
        for kind in KINDS.values():
            metadata = {"name": namespace.name, "labels": marked(namespace)}
            made = cluster.create(idle_configuration(namespace, kind) | {"metadata": metadata})
            assert not dig(made, "metadata.labels.altered"), f"a webhook altered a {kind}"
            changed = cluster.try_patch(kind, namespace.name, {"metadata": {"annotations": {"changed": "yes"}}})
            assert changed.ok, f"no webhook should keep a {kind} from being changed, but: {changed}"
            deleted = cluster.try_delete(kind, namespace.name)
            assert deleted.ok and not cluster.find(kind, namespace.name), f"the {kind} should be deleted: {deleted}"
    shown = {request["kind"]["kind"] for request in altering.requests + protecting.requests}
    assert shown == {"ConfigMap"}, f"only the ConfigMap should be shown to the webhooks, but {shown} were"


@pytest.mark.behaviour("core/webhook-configuration", needs=NEEDS, uses=("webhooks", "watches"), docs=DOCS, seconds=4)
def test_webhook_configuration(cluster, namespace, observed):
    """Both kinds of webhook configuration MUST take the verbs, act by their present rules, and be shown to no webhook.

    Taking CREATE out of the rules stops the calls, and putting it back resumes them. Webhooks that alter and protect a
    ConfigMap do neither to a webhook configuration.
    """
    for mutating, kind in KINDS.items():
        change = {"webhooks": idle_configuration(namespace, kind, timeoutSeconds=7)["webhooks"]}
        take_the_verbs(cluster, namespace, idle_configuration(namespace, kind), change=change)
        check_rules_are_followed(cluster, namespace, mutating)
    check_configurations_are_exempt(cluster, namespace)
    return observed.present()
