"""The bundle by which a pod knows its API server."""

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.serialization import Encoding

ROOT_CA = "kube-root-ca.crt"
OWN_NAME = "kubernetes.default.svc"


def assert_is_the_clusters(cluster, bundle, what):
    assert "BEGIN CERTIFICATE" in bundle, f"{what} should hold certificates, but holds {bundle!r}"
    certificates = x509.load_pem_x509_certificates(bundle.encode())
    if not (shown := _own_certificate(cluster)):
        assert not cluster.disposable, f"the API server should have a certificate for {OWN_NAME}"
        cluster.api.note("note", f"the kubeconfig leads to no certificate for {OWN_NAME}, so {what} is not verified")
        return
    trusted = cluster.api.endpoint.tls.get_ca_certs(binary_form=True)  # an intermediate may stand in between
    assert any(_vouches(one, shown) or one.public_bytes(Encoding.DER) in trusted for one in certificates), (
        f"{what} should hold the API server's authority, but holds {[one.subject for one in certificates]}"
    )


def _own_certificate(cluster):
    """The one that pods are shown too. None if the kubeconfig leads to a proxy, which has an authority of its own."""
    with cluster.api.quiet.stream("/version") as response:
        socket = getattr(response.connection, "sock", None)
        if not hasattr(socket, "getpeercert"):
            return None
        shown = x509.load_der_x509_certificate(socket.getpeercert(binary_form=True))
    names = (one.value for one in shown.extensions if isinstance(one.value, x509.SubjectAlternativeName))
    return shown if any(OWN_NAME in one.get_values_for_type(x509.DNSName) for one in names) else None


def _vouches(authority, certificate):
    try:
        certificate.verify_directly_issued_by(authority)
    except (ValueError, TypeError, InvalidSignature):
        return authority == certificate
    return True
