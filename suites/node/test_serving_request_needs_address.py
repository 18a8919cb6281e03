import base64

import pytest
from cryptography import x509

from .own import OWN_NODE, register

KIND = "CertificateSigningRequest"


@pytest.mark.behaviour(
    "node/serving-request-needs-address",
    default="1.31",
    covers="AllowDNSOnlyNodeCSR",
    **OWN_NODE,
    breaking=True,
    remedy="Give each Node whose kubelet has serverTLSBootstrap an IP address, or turn on AllowDNSOnlyNodeCSR. "
    "Otherwise logs and exec stop working.",
    docs="https://kubernetes.io/docs/reference/access-authn-authz/kubelet-tls-bootstrapping/",
    seconds=14,
)
def test_serving_request_needs_address(cluster, node, observed):
    """A kubelet MUST NOT ask for a serving certificate until its Node has an IP address."""
    cluster.stand_in("the cloud provider that gives a Node its addresses")
    addresses = [{"type": "Hostname", "address": node.name}]
    register(cluster, node, addresses=addresses)
    config = {"serverTLSBootstrap": True, "tlsCertFile": None, "tlsPrivateKeyFile": None}
    node.start(config, {"cloud-provider": "external", "node-ip": ""})

    def requests():
        return [request for request in cluster.list(KIND) if request["spec"]["username"] == node.user]

    def addresses_in(request):
        parsed = x509.load_pem_x509_csr(base64.b64decode(request["spec"]["request"]))
        names = parsed.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        return sorted(str(name.value) for name in names)

    try:
        node.wait_reports(6)  # it looks at its addresses as often as it reports
        assert node.status()["addresses"] == addresses
        if not requests():
            addresses.append({"type": "InternalIP", "address": node.address})
            cluster.patch("Node", node.name, {"status": {"addresses": addresses}}, subresource="status")
        asked = [addresses_in(request) for request in node.until("the kubelet's request", requests)]
    finally:
        for request in requests():
            cluster.try_delete(KIND, request["metadata"]["name"])
    if [node.name] in asked:
        return observed.absent("it asks for one with its host name alone")
    assert asked == [[node.address, node.name]]
    return observed.present()
