import pytest

from .driven import AUDIENCE, NEEDS, TOKENS, driven, token_holder, try_driver

SPEC = {"tokenRequests": [{"audience": AUDIENCE}]}


@pytest.mark.behaviour(
    "storage/csi-service-account-token",
    gate="CSIServiceAccountToken",
    alpha="1.20",
    default="1.21",
    stable="1.22",
    needs=NEEDS,
    docs="https://kep.k8s.io/1855",
    seconds=8,
)
def test_csi_service_account_token(cluster, namespace, observed):
    """A driver with tokenRequests MUST get a token of the pod's account with each mount, good for its audience only."""
    namespace.create({"kind": "ServiceAccount", "metadata": {"name": "reader"}})
    with driven(cluster, namespace, **SPEC) as volumes:
        _, request = volumes.run("pod", serviceAccountName="reader")
        if TOKENS not in request["context"]:
            dropped = try_driver(cluster, **SPEC).dropped("spec.tokenRequests")
            return observed.absent("the field is dropped" if dropped else "the kubelet ignores the field")
        assert token_holder(cluster, request["context"][TOKENS]) == f"system:serviceaccount:{namespace.name}:reader"
        assert token_holder(cluster, request["context"][TOKENS], "another.kubematrix.test") is None
    return observed.present()
