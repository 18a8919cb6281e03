import pytest

from kubematrix.testing import dig

from .accounts import claims_of, status_with, wait_refused

FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"


@pytest.mark.behaviour(
    "auth/bound-token-volume",
    gate="BoundServiceAccountTokenVolume",
    alpha="1.13",
    default="1.21",
    stable="1.22",
    needs=["controllers", "node"],
    follows="control-plane",
    breaking=True,
    remedy="Have programs read their token's file again every minute, and copy no token out of a pod. The metric "
    "serviceaccount_stale_tokens_total and the audit annotation authentication.k8s.io/stale-token show who doesn't.",
    docs="https://kep.k8s.io/1205",
    seconds=18,
)
def test_bound_token_volume(cluster, namespace, observed):
    """The token that a pod gets by default MUST have an expiry, name that pod, and stop working when it is gone."""
    pod = namespace.start(namespace.pod("a", automountServiceAccountToken=True))
    mount = next(one for one in pod["spec"]["containers"][0]["volumeMounts"] if one["mountPath"] == FOLDER)
    volume = next(one for one in pod["spec"]["volumes"] if one["name"] == mount["name"])
    with namespace.api.unrecorded():
        token = namespace.exec("a", ["cat", f"{FOLDER}/token"]).stdout
    claims = claims_of(token)
    assert status_with(cluster, token) == 200
    if "secret" in volume:
        assert "exp" not in claims and "kubernetes.io" not in claims
        return observed.absent("it is the token of the account's Secret, which has no expiry and names no pod")
    assert claims["exp"] > claims["iat"]
    assert dig(claims["kubernetes.io"], "pod.uid") == pod["metadata"]["uid"]
    namespace.delete("Pod", "a")
    namespace.wait_gone("Pod", "a", judged=False)
    wait_refused(cluster, token)
    return observed.present()
