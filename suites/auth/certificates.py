"""Keys, requests and certificates, in forms that the harness's own authorities don't make."""

import base64
import secrets
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

REQUESTS = "CertificateSigningRequest"
CLIENT_SIGNER = "kubernetes.io/kube-apiserver-client"


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


def pem(thing):
    if hasattr(thing, "private_bytes"):
        return thing.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption()).decode()
    return thing.public_bytes(Encoding.PEM).decode()


def encoded(text):
    return base64.b64encode(text.encode()).decode()


class Authority:
    def __init__(self, key=None):
        self.name, self.key = f"kubematrix-{secrets.token_hex(4)}", key or new_key()
        self.pem = pem(self.sign(f"CN={self.name}", self.key.public_key(), x509.BasicConstraints(True, None)))

    def sign(self, subject, public_key, *extensions):
        """`subject` is as in "CN=ada,O=team". The certificate lasts two hours."""
        start = datetime.now(UTC) - timedelta(minutes=1)
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string(f"CN={self.name}"),
            subject_name=x509.Name.from_rfc4514_string(subject),
            public_key=public_key,
            serial_number=x509.random_serial_number(),
            not_valid_before=start.replace(tzinfo=None),
            not_valid_after=start.replace(tzinfo=None) + timedelta(hours=2),
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        return builder.sign(self.key, hashes.SHA256())

    def issue(self, subject, *extensions):
        """A certificate and its new key, in PEM."""
        key = new_key()
        return pem(self.sign(subject, key.public_key(), *extensions)) + pem(key)


def for_host(name):
    return x509.SubjectAlternativeName([x509.DNSName(name)])


def signing_request(subject, signer=CLIENT_SIGNER, usage="client auth", **spec):
    """Without an apiVersion, as it suits v1 and v1beta1 alike."""
    builder = x509.CertificateSigningRequestBuilder(x509.Name.from_rfc4514_string(subject))
    request = encoded(pem(builder.sign(new_key(), hashes.SHA256())))
    spec |= {"request": request, "signerName": signer, "usages": ["digital signature", usage]}
    return {"kind": REQUESTS, "metadata": {"name": f"kubematrix-{secrets.token_hex(4)}"}, "spec": spec}
