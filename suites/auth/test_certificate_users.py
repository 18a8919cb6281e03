"""What the API server takes from a client certificate, besides a name and groups."""

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes

from kubematrix.parts.own_components import own_apiserver

from .certificates import REQUESTS, Authority, signing_request

DOCS = "https://kubernetes.io/docs/reference/access-authn-authz/authentication/#x509-client-certificates"
COMMON = {"needs": "binaries", "docs": DOCS, "apart": True, "seconds": 8}
ADA = "CN=ada,O=system:masters"
UID_ATTRIBUTE, UID = "1.3.6.1.4.1.57683.2", "uid-of-ada"


def users_of(cluster, authority, *identities):
    """Old releases have no SelfSubjectReview, but each writes its sender into a CertificateSigningRequest."""
    users, path = [], cluster.path(REQUESTS)
    with own_apiserver(cluster, {"client-ca-file": "{files}/users.crt"}, {"users.crt": authority.pem}) as server:
        for identity in identities:
            users.append(
                server.with_certificate(identity).request("POST", path, signing_request("CN=any")).require()["spec"]
            )
            assert users[-1]["username"] == "ada"
    return users


@pytest.mark.behaviour("auth/certificate-credential-id", default="1.32", **COMMON)
def test_certificate_credential_id(cluster, observed):
    """The user of a client certificate MUST have that certificate's SHA-256 digest as its credential id."""
    authority = Authority()
    identities = [authority.issue(ADA) for _ in range(2)]
    users = users_of(cluster, authority, *identities)
    ids = [user.get("extra", {}).get("authentication.kubernetes.io/credential-id") for user in users]
    if ids == [None, None]:
        return observed.absent("the user has no such extra")
    digests = [x509.load_pem_x509_certificate(one.encode()).fingerprint(hashes.SHA256()).hex() for one in identities]
    assert ids == [[f"X509SHA256={digest}"] for digest in digests]
    return observed.present()


@pytest.mark.behaviour("auth/certificate-uid", gate="AllowParsingUserUIDFromCertAuth", default="1.33", **COMMON)
def test_certificate_uid(cluster, observed):
    """The attribute 1.3.6.1.4.1.57683.2 in a client certificate's subject MUST become its user's uid."""
    authority = Authority()
    plain, marked = users_of(cluster, authority, authority.issue(ADA), authority.issue(f"{ADA},{UID_ATTRIBUTE}={UID}"))
    assert "uid" not in plain
    if "uid" not in marked:
        return observed.absent("the user is known, and has no uid")
    assert marked["uid"] == UID
    return observed.present()
