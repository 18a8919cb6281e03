import base64

import pytest
from cryptography import x509

from kubematrix.testing import dig, has_condition

from ...auth.accounts import new_account
from ...auth.certificates import REQUESTS, Authority, encoded, pem, signing_request
from ...auth.roles import allow, as_user, rule
from ..verbs import take_the_verbs

GROUP = "certificates.k8s.io"
APPROVAL = {"conditions": [{"type": "Approved", "status": "True", "reason": "Tested"}]}


def certificate_for(request):
    asked = x509.load_pem_x509_csr(base64.b64decode(request["spec"]["request"]))
    return encoded(pem(Authority().sign(asked.subject.rfc4514_string(), asked.public_key())))


def write_status(cluster, user, name, subresource, verb, status):
    """The user is refused while it may write the subresource but not `verb` for this signer. Returns the stored one."""
    before = cluster.get(REQUESTS, name)
    signer, path = before["spec"]["signerName"], cluster.path(REQUESTS, name, subresource)

    def attempt():
        changed = before | {"status": before.get("status", {}) | status}
        return cluster.api.request("PUT", path, changed, headers=as_user(user))

    allow(
        cluster,
        user,
        rule(GROUP, f"certificatesigningrequests/{subresource}", "update", resourceNames=[name]),
        rule(GROUP, "signers", verb, resourceNames=[f"{signer}-other"]),
    )
    refused = attempt()
    assert refused.status == 403 and f"not permitted to {verb}" in refused.message, (
        f"an account with no right to the signer should not be able to {verb}, but: {refused}"
    )
    left = cluster.get(REQUESTS, name).get("status")
    assert left == before.get("status"), f"the refused write to /{subresource} changed the status to {left}"
    allow(cluster, user, rule(GROUP, "signers", verb, resourceNames=[signer]))
    accepted = attempt()
    assert accepted.ok, f"an account with the right to the signer should be able to {verb}, but: {accepted}"
    return cluster.get(REQUESTS, name, subresource=subresource)


@pytest.mark.behaviour(
    "core/certificate-requests",
    default="1.19",
    needs="cluster-changes",
    uses=("authorization", "built-in-admission", "watches"),
    docs="https://kubernetes.io/docs/reference/access-authn-authz/certificate-signing-requests/",
    seconds=2,
)
def test_certificate_requests(cluster, namespace, observed):
    """A v1 CertificateSigningRequest MUST take the verbs, an approval by /approval, and a certificate by /status.

    Its signer is the test's own. An account that may write the subresource is refused if it lacks that signer.
    """
    if not cluster.serves(f"{GROUP}/v1/{REQUESTS}"):
        assert cluster.serves(f"{GROUP}/v1beta1/{REQUESTS}"), f"{GROUP} is not served at all"
        return observed.absent("only v1beta1 is served")
    manifest = signing_request(f"CN={namespace.name}", f"kubematrix.test/{namespace.name}")
    take_the_verbs(cluster, namespace, manifest)

    request, user = cluster.create(manifest), new_account(namespace, "signer")
    name, certificate = request["metadata"]["name"], certificate_for(request)
    direct = cluster.patch(REQUESTS, name, {"status": APPROVAL})
    assert not direct.get("status"), f"an approval that bypasses /approval should be ignored: {direct['status']}"
    approved = write_status(cluster, user, name, "approval", "approve", APPROVAL)
    assert has_condition(approved, "Approved"), f"the request should be approved, but has {approved.get('status')}"
    signed = write_status(cluster, user, name, "status", "sign", {"certificate": certificate})
    assert dig(signed, "status.certificate") == certificate and has_condition(signed, "Approved"), (
        f"the request should keep its approval and hold the certificate, but has {signed.get('status')}"
    )
    assert signed["spec"] == request["spec"], f"the request's spec should stay as it was, but is {signed['spec']}"
    return observed.present()
