import pytest

from .accounts import claims_of, request_token, user_of


@pytest.mark.behaviour(
    "auth/token-id",
    gate="ServiceAccountTokenJTI",
    alpha="1.29",
    default="1.30",
    stable="1.32",
    docs="https://kep.k8s.io/4193",
)
def test_token_id(cluster, namespace, observed):
    """Each requested token MUST have an id of its own, which its user's extra information names."""
    tokens = [request_token(namespace).require()["status"]["token"] for _ in range(2)]
    ids = [claims_of(token).get("jti") for token in tokens]
    if ids == [None, None]:
        return observed.absent("tokens have no id")
    assert all(ids) and ids[0] != ids[1]
    assert user_of(cluster, tokens[0])["extra"]["authentication.kubernetes.io/credential-id"] == [f"JTI={ids[0]}"]
    return observed.present()
