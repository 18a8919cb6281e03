import pytest

from ...auth.accounts import claims_of
from ...samples import thing
from .accounts import DOCS, assert_belongs_to, issue_token, read_secretly, review, wait_usable
from .tokens import prolonged


def check(cluster, token, account, audience, other, what):
    assert claims_of(token)["aud"] == [audience], f"{what} should be for {audience}, not {claims_of(token)['aud']}"
    status = review(cluster, token, audience)
    assert_belongs_to(status, account, what)
    assert status.get("audiences") == [audience], f"the review of {what} should name {audience}, but got {status}"
    for case, status in {
        "for another audience": review(cluster, token, other),
        "for the API server": review(cluster, token),
        "with a changed expiry": review(cluster, prolonged(token), audience),
    }.items():
        assert not status.get("authenticated"), f"{what} should not authenticate {case}, but got {status}"


@pytest.mark.behaviour(
    "core/token-request",
    needs=["controllers", "node"],
    uses=("service-accounts", "volumes", "kubelet-api", "scheduler"),
    docs=f"{DOCS}#serviceaccount-token-volume-projection",
    seconds=5,
)
def test_token_request(cluster, namespace, observed):
    """A token from /token, and one projected into a pod, MUST pass a TokenReview as their account, for their audience.

    Neither authenticates for another audience, nor once it is altered. Before 1.20, an API server issues such tokens
    only if it has the flags for that.
    """
    account = namespace.create(thing("ServiceAccount")(namespace, "own"))
    requested, projected = "requested.kubematrix.test", "projected.kubematrix.test"
    token = issue_token(cluster, namespace, "own", audiences=[requested])
    check(cluster, token, account, requested, projected, "the requested token")

    wait_usable(namespace, "own")
    source = {"serviceAccountToken": {"audience": projected, "path": "token"}}
    pod = namespace.pod(
        "holder",
        serviceAccountName="own",
        container={"volumeMounts": [{"name": "token", "mountPath": "/own"}]},
        volumes=[{"name": "token", "projected": {"sources": [source]}}],
    )
    # Before 1.19, only root and the fsGroup may read the file.
    security = pod["spec"]["securityContext"]
    security["fsGroup"] = security["runAsUser"]
    namespace.start(pod, judged=True)
    (token,) = read_secretly(namespace, "holder", "/own/token")
    check(cluster, token, account, projected, requested, "the projected token")
    return observed.present()
