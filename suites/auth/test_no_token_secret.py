import pytest

from kubematrix.testing import dig

from ..samples import thing


@pytest.mark.behaviour(
    "auth/no-token-secret",
    gate="LegacyServiceAccountTokenNoAutoGeneration",
    default="1.24",
    stable="1.26",
    needs="controllers",
    breaking=True,
    remedy="Use `kubectl create token`, or create the Secret yourself, where scripts read an account's secrets[0].",
    docs="https://kep.k8s.io/2799",
)
def test_no_token_secret(namespace, observed):
    """A new ServiceAccount MUST get no Secret. One that is made for it afterwards, the control, is filled in."""
    namespace.create(thing("ServiceAccount")(namespace, "own"))
    metadata = {"annotations": {"kubernetes.io/service-account.name": "own"}}
    namespace.create(thing("Secret", None, metadata, type="kubernetes.io/service-account-token")(namespace, "asked"))
    namespace.wait("Secret", "asked", lambda secret: dig(secret, "data.token"), "to be filled in")
    # Accounts and Secrets have separate queues, so the default account, which is older, is the surer sign.
    if namespace.get("ServiceAccount", "default").get("secrets"):
        namespace.wait("ServiceAccount", "own", lambda account: account.get("secrets"), "to get its Secret")
        return observed.absent("every account gets one")
    tokens = namespace.list("Secret", fields={"type": "kubernetes.io/service-account-token"})
    assert [secret["metadata"]["name"] for secret in tokens] == ["asked"]
    return observed.present()
