import ssl

import pytest

from .own import OWN_NODE


def served_certificate(node, server_name):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    with node.machine.socket() as plain:
        plain.settimeout(60)
        if plain.connect_ex(("127.0.0.1", 10250)):
            return None
        with tls.wrap_socket(plain, server_hostname=server_name) as secure:
            return secure.getpeercert(binary_form=True)


@pytest.mark.behaviour(
    "node/serving-certificate-reload", gate="ReloadKubeletServerCertificateFile", default="1.31", **OWN_NODE, seconds=10
)
def test_serving_certificate_reload(node, observed):
    """When the file of tlsCertFile is replaced, a client that names the kubelet's host MUST get the new certificate.

    One that dials the address, and so sends no server name, has been seen to get the old one until a restart. The
    evidence says which it got.
    """
    known = {}

    def install(name):
        """The key is in the same file, so that both change at once."""
        certificate, key = node.new_certificate()
        known[ssl.PEM_cert_to_DER_cert(certificate)] = name
        return node.write("serving.pem", certificate + key)

    def served(server_name=node.name):
        return known.get(served_certificate(node, server_name))

    config = dict.fromkeys(("tlsCertFile", "tlsPrivateKeyFile"), install("first"))
    node.start(config)
    assert node.until("the kubelet to serve", served, judged=False) == "first"
    install("second")
    for _ in range(10):
        if served() == "second":
            return observed.present(f"a client that sends no server name gets the {served(None)} one")
        node.wait_reports(1)
    assert served() == "first"
    node.start(config)
    assert node.until("the next kubelet to serve", served, judged=False) == "second"
    return observed.absent("it serves the old one until it is restarted")
