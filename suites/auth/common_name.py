"""Does the API server trust a webhook whose certificate names its host only as the common name?"""

from kubematrix.parts.webhooks import Refusal, admission_webhook

DENIAL = "denied by the test's webhook"


def deny(request):
    raise Refusal(DENIAL)


def reaches_webhook(cluster, namespace, *, san):
    """True if the webhook's denial comes back, False if the server refuses the certificate for its missing SAN."""
    with admission_webhook(cluster, namespace, deny, resources=["podtemplates"], san=san) as webhook:
        template = {"spec": namespace.pod("any")["spec"]}
        reply = namespace.try_create({"kind": "PodTemplate", "metadata": {"name": "any"}, "template": template})
    if webhook.requests:
        assert reply.status == 400 and DENIAL in reply.message, reply
        return True
    assert reply.status == 500 and "certificate relies on legacy Common Name field" in reply.message, reply
    return False
