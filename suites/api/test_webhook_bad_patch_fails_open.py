import pytest

from kubematrix.parts.webhooks import admission_webhook

from ..samples import send, thing
from .admission import names_seen

PATCHES = {"good": [{"op": "replace", "path": "/data/key", "value": "patched"}], "bad": b"no JSON patch"}


@pytest.mark.behaviour(
    "api/webhook-bad-patch-fails-open",
    default="1.34",
    needs=["cluster-changes", "machines"],
    docs="https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/#failure-policy",
    breaking=True,
    remedy="Give failurePolicy: Fail to a mutating webhook whose malformed patch must block the write.",
    seconds=4,
)
def test_webhook_bad_patch_fails_open(cluster, namespace, observed):
    """A patch that can't be decoded MUST follow the webhook's failurePolicy: Ignore admits the object unchanged."""

    def review(request):
        return PATCHES.get(request["object"]["metadata"]["name"])

    def bad_patch_under(policy):
        options = {"resources": ["configmaps"], "mutating": True, "fields": {"failurePolicy": policy}}
        with admission_webhook(cluster, namespace, review, **options) as webhook:
            good, bad = (send(namespace, thing("ConfigMap", data={"key": "sent"}), name)[1] for name in PATCHES)
        assert good.require()["data"] == {"key": "patched"} and "bad" in names_seen(webhook)
        return bad

    def blocked(reply):
        return reply.status == 500 and ("invalid character" in reply.message or "undecodable patch" in reply.message)

    strict, lenient = bad_patch_under("Fail"), bad_patch_under("Ignore")
    assert blocked(strict), strict
    if blocked(lenient):
        return observed.absent("the write is refused under both policies")
    assert lenient.require()["data"] == {"key": "sent"}
    return observed.present()
