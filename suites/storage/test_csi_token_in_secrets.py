import pytest

from .driven import AUDIENCE, NEEDS, TOKENS, driven, token_holder, try_driver

FIELD = "serviceAccountTokenInSecrets"
SPEC = {"tokenRequests": [{"audience": AUDIENCE}]}


@pytest.mark.behaviour(
    "storage/csi-token-in-secrets",
    gate="CSIServiceAccountTokenSecrets",
    default="1.35",
    stable="1.36",
    needs=NEEDS,
    docs="https://kep.k8s.io/5538",
    seconds=8,
)
def test_csi_token_in_secrets(cluster, namespace, observed):
    """With serviceAccountTokenInSecrets, a driver MUST get the pod's token among its secrets, and not in the context.

    A driver that asks for tokens and leaves the field out draws a warning.
    """
    if (unset := try_driver(cluster, **SPEC)).dropped("spec.tokenRequests"):
        return observed.absent("a driver can't ask for tokens at all")
    with driven(cluster, namespace, **SPEC, **{FIELD: True}) as volumes:
        _, request = volumes.run("pod")
        places = [place for place in ("context", "secrets") if TOKENS in request[place]]
        if places == ["context"]:
            return observed.absent("the token comes in the volume's context")
        assert places == ["secrets"]
        assert token_holder(cluster, request["secrets"][TOKENS]) == f"system:serviceaccount:{namespace.name}:default"
    assert FIELD in " ".join(unset.warnings)
    assert FIELD not in " ".join(try_driver(cluster, **SPEC, **{FIELD: False}).warnings)
    return observed.present()
