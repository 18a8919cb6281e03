import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from kubematrix.parts.own_node import own_node
from kubematrix.testing import scaled

from ..tables import NEVER_SEEN
from .own import OWN_NODE


@pytest.mark.behaviour(
    "node/self-signed-key-ecdsa",
    default="1.38",
    breaking=True,
    remedy="Where a kubelet signs its own serving certificate, and its tlsCipherSuites or its scrapers allow only RSA, "
    "set serverCertificateKeyAlgorithm.",
    docs="https://kubernetes.io/docs/reference/config-api/kubelet-config.v1beta1/",
    unverified=NEVER_SEEN,
    seconds=10,
    **OWN_NODE,
)
def test_self_signed_key_ecdsa(cluster, namespace, observed):
    """A new kubelet with no tlsCertFile MUST serve a certificate with a P-256 key."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    with own_node(cluster, namespace) as node:
        node.start({"tlsCertFile": None, "tlsPrivateKeyFile": None})
        port = node.settings()["port"]
        with node.machine.socket() as plain:
            plain.settimeout(scaled(30))
            plain.connect(("127.0.0.1", port))
            with tls.wrap_socket(plain) as connection:
                certificate = x509.load_der_x509_certificate(connection.getpeercert(binary_form=True))
    assert f"{node.name}-ca@" in certificate.issuer.rfc4514_string(), "it is not the kubelet's own"
    key = certificate.public_key()
    if isinstance(key, rsa.RSAPublicKey) and key.key_size == 2048:
        return observed.absent("the key is RSA, of 2048 bits")
    assert isinstance(key, ec.EllipticCurvePublicKey) and key.curve.name == "secp256r1", key
    return observed.present()
