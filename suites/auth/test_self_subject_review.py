import pytest

from .accounts import new_account, token_of, user_of

REVIEWS = "/apis/authentication.k8s.io/v1/selfsubjectreviews"


@pytest.mark.behaviour(
    "auth/self-subject-review",
    default="1.28",
    stable="1.28",
    covers="APISelfSubjectReview",
    docs="https://kep.k8s.io/3325",
)
def test_self_subject_review(cluster, namespace, observed):
    """A SelfSubjectReview of v1 MUST tell a user with no roles their name, uid and groups."""
    if cluster.api.request("POST", REVIEWS, {}).status == 404:
        return observed.absent("v1 has no such resource")
    name = new_account(namespace, "plain")
    user = user_of(cluster, token_of(namespace, "plain"))
    assert (user["username"], user["uid"]) == (name, namespace.get("ServiceAccount", "plain")["metadata"]["uid"])
    assert f"system:serviceaccounts:{namespace.name}" in user["groups"]
    return observed.present()
