import pytest

from ...auth.accounts import claims_of, with_token
from .accounts import DOCS, issue_token
from .tokens import header_of, is_signed_by, prolonged

CONFIGURATION, KEYS = "/.well-known/openid-configuration", "/openid/v1/jwks"


@pytest.mark.behaviour(
    "core/token-issuer-discovery",
    gate="ServiceAccountIssuerDiscovery",
    alpha="1.18",
    default="1.20",
    stable="1.21",
    uses=("service-accounts", "authorization"),
    docs=f"{DOCS}#service-account-issuer-discovery",
    seconds=1,
)
def test_token_issuer_discovery(cluster, namespace, observed):
    """An account MUST be able to read its issuer's OpenID configuration, and a key that verifies its token.

    The test checks the signature itself. With a changed claim, no key verifies it. It reads the keys from the API
    server, as jwks_uri may lead elsewhere.
    """
    if all(cluster.api.get(path).status == 404 for path in (CONFIGURATION, KEYS)):
        return observed.absent("the API server has neither document")
    token = issue_token(cluster, namespace, "default")

    def read(path):
        reply = with_token(cluster, token, "GET", path)
        assert reply.ok, f"a service account should be able to read {path}, but: {reply}"
        return reply.body

    configuration, keys = read(CONFIGURATION), read(KEYS).get("keys") or []
    issuer, header = claims_of(token)["iss"], header_of(token)
    assert configuration.get("issuer") == issuer, f"the issuer should be the token's, {issuer}, in {configuration}"
    assert configuration.get("jwks_uri", "").startswith("https://"), f"jwks_uri should be HTTPS in {configuration}"
    assert header["alg"] in configuration.get("id_token_signing_alg_values_supported", []), (
        f"the token's algorithm {header['alg']} should be named in {configuration}"
    )
    signers = [key.get("kid") for key in keys if is_signed_by(token, key)]
    assert header.get("kid") in signers, (
        f"the key {header.get('kid')} should verify the token, but of {[key.get('kid') for key in keys]}, {signers} do"
    )
    assert not any(is_signed_by(prolonged(token), key) for key in keys), "a key verifies a token with a changed claim"
    return observed.present()
