import base64
from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_der_public_key, load_pem_private_key

from kubematrix.testing import dig

from .certificates import Authority, pem
from .projections import ONLY_BY_GATE, projecting

KIND = "PodCertificateRequest"


def requested_key(spec):
    if stub := spec.get("stubPKCS10Request"):
        return x509.load_der_x509_csr(base64.b64decode(stub)).public_key()
    return load_der_public_key(base64.b64decode(spec["pkixPublicKey"]))


def issued(certificate):
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    times = {"notBefore": start, "beginRefreshAt": start + timedelta(hours=1), "notAfter": end}
    condition = {"type": "Issued", "status": "True", "reason": "Tested", "lastTransitionTime": start.isoformat()}
    status = {"conditions": [condition | {"message": ""}], "certificateChain": pem(certificate)}
    return status | {name: time.isoformat() for name, time in times.items()}


@pytest.mark.behaviour(
    "auth/pod-certificates",
    gate="PodCertificateRequest",
    alpha="1.34",
    default="1.37",
    stable="1.37",
    needs=["node", "cluster-changes"],
    breaking=True,
    remedy="Signers that were written for the alpha or the beta: use v1, and read the key from spec.stubPKCS10Request, "
    "as spec.pkixPublicKey and spec.proofOfPossession are gone.",
    docs="https://kep.k8s.io/4317",
    unverified=ONLY_BY_GATE,
    seconds=8,
)
def test_pod_certificates(cluster, namespace, observed):
    """A pod with a projected podCertificate MUST wait for its signer, and then find that certificate and its key."""
    signer = f"kubematrix.test/{namespace.name}"
    settings = {"signerName": signer, "keyType": "ECDSAP256", "keyPath": "key.pem", "certificateChainPath": "chain.pem"}
    if not (pod := projecting(namespace, "podCertificate", **settings)):
        return observed.absent("the source is dropped")
    cluster.stand_in("a signer of pod certificates")
    uid = namespace.create(pod)["metadata"]["uid"]
    request = namespace.until("the kubelet to ask for a certificate", lambda: namespace.list(KIND))[0]
    assert (request["spec"]["signerName"], request["spec"]["podUID"]) == (signer, uid)
    assert dig(namespace.get("Pod", "a"), "status.phase") == "Pending"

    certificate = Authority().sign("CN=a", requested_key(request["spec"]))
    namespace.patch(KIND, request["metadata"]["name"], {"status": issued(certificate)}, subresource="status")
    namespace.wait_ready("a", judged=True)
    assert namespace.exec("a", "cat /a/chain.pem").stdout == pem(certificate)
    with namespace.api.unrecorded():
        key = load_pem_private_key(namespace.exec("a", "cat /a/key.pem").stdout.encode(), None)
    assert key.public_key() == certificate.public_key()
    return observed.present()
