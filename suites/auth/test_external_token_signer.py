import pytest

from kubematrix.parts.own_components import Exited, own_apiserver
from kubematrix.parts.token_signer import token_signer

from .servers import account_with_token, status_of, too_old

GATE = "ExternalServiceAccountTokenSigner"


@pytest.mark.behaviour(
    "auth/external-token-signer",
    gate=GATE,
    alpha="1.32",
    default="1.34",
    stable="1.36",
    needs="binaries",
    docs="https://kep.k8s.io/740",
    apart=True,
    seconds=8,
)
def test_external_token_signer(cluster, observed):
    """The API server MUST have its signing endpoint sign tokens, accept those, and publish that signer's key."""
    with token_signer(cluster) as signer:
        try:
            with own_apiserver(cluster, signer.flags) as server:
                token = account_with_token(server)[1]
                assert token.rpartition(".")[2] in signer.signatures
                assert status_of(server, token) == 200
                published = server.admin.get("/openid/v1/jwks").require()["keys"]
        except Exited as exited:
            return observed.absent(too_old(exited, "service-account-signing-endpoint", gates=[GATE]))
    assert [key["kid"] for key in published] == [signer.key_id]
    return observed.present()
