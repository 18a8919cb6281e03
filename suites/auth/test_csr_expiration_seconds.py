import base64
from datetime import datetime

import pytest
from cryptography import x509

from kubematrix.testing import NotRun, dig

from .certificates import REQUESTS, signing_request

SECONDS = 1234
BACKDATED = 300


def issued(cluster, request):
    name = request["metadata"]["name"]
    approval = {"conditions": [{"type": "Approved", "status": "True", "reason": "Tested"}]}
    cluster.api.request("PUT", cluster.path(REQUESTS, name, "approval"), request | {"status": approval}).require()
    signed = cluster.wait(REQUESTS, name, lambda found: dig(found, "status.certificate"), "to be signed", judged=False)
    return x509.load_pem_x509_certificate(base64.b64decode(signed["status"]["certificate"]))


def lifetime(certificate):
    return (certificate.not_valid_after_utc - certificate.not_valid_before_utc).total_seconds()


@pytest.mark.behaviour(
    "auth/csr-expiration-seconds",
    gate="CSRDuration",
    default="1.22",
    stable="1.24",
    needs=["controllers", "cluster-changes"],
    docs="https://kep.k8s.io/2784",
)
def test_csr_expiration_seconds(cluster, namespace, observed):
    """The built-in signer MUST end a certificate after its request's expirationSeconds, which can't be under 600.

    It backdates the start by up to five minutes. The controller manager must have a signing key.
    """
    subject = f"CN={namespace.name}"
    usual = lifetime(issued(cluster, cluster.create(signing_request(subject))))
    if usual <= 2 * SECONDS:
        raise NotRun(f"the signer's certificates last only {usual:.0f} s. Raise --cluster-signing-duration.")
    request = cluster.create(signing_request(subject, expirationSeconds=SECONDS))
    certificate = issued(cluster, request)
    if "expirationSeconds" not in request["spec"]:
        assert lifetime(certificate) > 2 * SECONDS
        return observed.absent("the field is dropped, and the certificate lasts as long as any")
    left = certificate.not_valid_after_utc - datetime.fromisoformat(request["metadata"]["creationTimestamp"])
    assert left.total_seconds() >= SECONDS and lifetime(certificate) <= SECONDS + BACKDATED
    least, less = (cluster.try_create(signing_request(subject, expirationSeconds=n), dry_run=True) for n in (600, 599))
    least.require()
    assert less.refused("spec.expirationSeconds"), less
    return observed.present()
