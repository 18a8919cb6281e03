"""The bundle by which a pod knows its API server."""

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

ROOT_CA = "kube-root-ca.crt"


def assert_is_the_clusters(cluster, bundle, what):
    assert "BEGIN CERTIFICATE" in bundle, f"{what} should hold certificates, but holds {bundle!r}"
    certificates = x509.load_pem_x509_certificates(bundle.encode())
    # Someone else's kubeconfig may lead through a proxy, which has an authority of its own.
    if cluster.disposable:
        trusted = cluster.api.endpoint.tls.get_ca_certs(binary_form=True)
        assert any(one.public_bytes(Encoding.DER) in trusted for one in certificates), (
            f"{what} should hold the API server's authority, but holds {[one.subject for one in certificates]}"
        )
