import base64
from email.utils import parsedate_to_datetime

import pytest

from kubematrix.testing import dig

from ..samples import thing
from .accounts import new_account, with_token

LAST_USED = "kubernetes.io/legacy-token-last-used"


@pytest.mark.behaviour(
    "auth/legacy-token-tracking",
    gate="LegacyServiceAccountTokenTracking",
    alpha="1.26",
    default="1.27",
    stable="1.28",
    needs="controllers",
    docs="https://kep.k8s.io/2799",
)
def test_legacy_token_tracking(cluster, namespace, observed):
    """Using a Secret's token MUST label the Secret with the date, and draw a warning if its account lists it."""
    new_account(namespace, "own", secrets=[{"name": "listed"}])
    metadata = {"annotations": {"kubernetes.io/service-account.name": "own"}}
    for name in ("listed", "unlisted", "unused"):
        namespace.create(thing("Secret", None, metadata, type="kubernetes.io/service-account-token")(namespace, name))

    def filled(name):
        return namespace.wait("Secret", name, lambda secret: dig(secret, "data.token"), "to be filled", judged=False)

    def use(name):
        token = base64.b64decode(filled(name)["data"]["token"]).decode()
        # The server reads Secrets from a cache, which may not have the token yet.
        return cluster.until("the token to work", lambda: with_token(cluster, token, "GET", "/api"), lambda r: r.ok)

    def label(name):
        return dig(filled(name), "metadata.labels", {}).get(LAST_USED)

    before = namespace.try_get("ServiceAccount", "own")
    listed, unlisted = use("listed"), use("unlisted")
    if not (listed.warnings or label("listed") or label("unlisted")):
        return observed.absent("the tokens work, with no label and no warning")
    today = {parsedate_to_datetime(reply.headers["Date"]).date().isoformat() for reply in (before, unlisted)}
    assert {label("listed"), label("unlisted")} <= today
    assert label("unused") is None
    assert any("TokenRequest API" in text for text in listed.warnings) and not unlisted.warnings
    return observed.present()
