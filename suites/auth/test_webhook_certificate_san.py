import pytest

from .common_name import reaches_webhook


@pytest.mark.behaviour(
    "auth/webhook-certificate-san",
    default="1.19",
    needs=["cluster-changes", "machines"],
    docs=[
        "https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/",
        "https://go.dev/doc/go1.15#commonname",
    ],
    breaking=True,
    remedy="Issue the webhook's certificate again, with its Service's name as a subject alternative name.",
)
def test_webhook_certificate_san(cluster, namespace, observed):
    """The API server MUST NOT call a webhook whose certificate names the host only as its common name.

    It came with Go 1.15, in 1.19. Vendors who skipped that minor list it under 1.20.
    """
    assert reaches_webhook(cluster, namespace, san=True), "a certificate with a SAN was refused"
    if reaches_webhook(cluster, namespace, san=False):
        return observed.absent("the webhook was called with either certificate")
    return observed.present()
