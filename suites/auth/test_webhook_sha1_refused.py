import secrets

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.serialization import Encoding

from ..samples import send, thing
from .callees import callee
from .certificates import Authority, encoded, for_host, new_key, pem
from .common_name import DENIAL

RSA_SHA256, RSA_SHA1 = (bytes.fromhex(f"06092a864886f70d0101{last}") for last in ("0b", "05"))
LABEL = "kubematrix/certificate"


def with_sha1(certificate, authority):
    """The library signs no certificate with SHA-1. The algorithm's id and the signature keep their lengths."""
    signed = certificate.tbs_certificate_bytes.replace(RSA_SHA256, RSA_SHA1)
    signature = authority.key.sign(signed, padding.PKCS1v15(), hashes.SHA1())
    whole = certificate.public_bytes(Encoding.DER).replace(RSA_SHA256, RSA_SHA1)
    return x509.load_der_x509_certificate(whole.replace(certificate.signature, signature))


def deny(review):
    response = {"uid": review["request"]["uid"], "allowed": False, "status": {"message": DENIAL}}
    return {"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}


def call_webhook(cluster, namespace, authority, identity_file):
    """The reply to a request that a webhook with this certificate must judge, and whether the webhook heard it."""
    name = f"{secrets.token_hex(4)}.kubematrix.test"
    with callee(cluster.machine(), identity_file, deny) as (port, heard):
        webhook = {
            "name": name,
            "clientConfig": {"url": f"https://localhost:{port}", "caBundle": encoded(authority.pem)},
            "rules": [
                {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE"]}
            ],
            "objectSelector": {"matchLabels": {LABEL: name}},
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": 30,
        }
        cluster.create(thing("ValidatingWebhookConfiguration", webhooks=[webhook])(namespace, name))
        marked = thing("ConfigMap", None, {"labels": {LABEL: name}})
        reply = cluster.until("the webhook to be in force", lambda: send(namespace, marked, "a")[1], lambda r: not r.ok)
        cluster.delete("ValidatingWebhookConfiguration", name)
    return reply, bool(heard)


@pytest.mark.behaviour(
    "auth/webhook-sha1-refused",
    default="1.24",
    needs=["cluster-changes", "machines"],
    breaking=True,
    remedy="Issue the certificates of webhooks and aggregated API servers again, signed with SHA-256.",
    docs="https://go.dev/doc/go1.18#sha1",
)
def test_webhook_sha1_refused(cluster, namespace, observed, tmp_path):
    """The API server MUST NOT call a webhook whose certificate is signed with SHA-1.

    It came with Go 1.18, in 1.24.
    """
    authority, key = Authority(rsa.generate_private_key(65537, 2048)), new_key()
    strong = authority.sign("CN=webhook", key.public_key(), for_host("localhost"))
    cluster.stand_in("an admission webhook")

    def call(certificate):
        (tmp_path / "webhook.pem").write_text(pem(certificate) + pem(key))
        return call_webhook(cluster, namespace, authority, tmp_path / "webhook.pem")

    control, heard = call(strong)
    assert heard and DENIAL in control.message, control
    reply, heard = call(with_sha1(strong, authority))
    if heard and DENIAL in reply.message:
        return observed.absent("the webhook is called with either certificate")
    assert not heard and reply.status == 500 and "insecure algorithm SHA1-RSA" in reply.message, reply
    return observed.present()
