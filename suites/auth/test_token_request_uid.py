import pytest

from .accounts import request_token


@pytest.mark.behaviour(
    "auth/token-request-uid",
    gate="TokenRequestServiceAccountUIDValidation",
    default="1.34",
    breaking=True,
    remedy="Leave metadata.uid empty in a TokenRequest.",
)
def test_token_request_uid(namespace, observed):
    """A TokenRequest MUST be refused if its uid is not its ServiceAccount's."""
    request_token(namespace, {"uid": namespace.get("ServiceAccount", "default")["metadata"]["uid"]}).require()
    if (reply := request_token(namespace, {"uid": "00000000-0000-0000-0000-000000000000"})).ok:
        return observed.absent("a token is issued all the same")
    assert reply.status == 409 and "does not match" in reply.message, reply
    return observed.present()
