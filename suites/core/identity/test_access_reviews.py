import pytest

from ...auth.accounts import new_account
from ...auth.roles import as_user, rule
from ...samples import thing

REVIEWS = "/apis/authorization.k8s.io/v1"


def answers(namespace, user, verb, place):
    """Whether the user may list or get ConfigMaps there, by each review and by a real request."""
    groups = ["system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{namespace.name}"]
    name = "sample" if verb == "get" else None
    attributes = {"namespace": place.name, "verb": verb, "resource": "configmaps", "name": name}
    spec = {"user": user, "groups": groups, "resourceAttributes": attributes}

    def review(path, metadata):
        reply = namespace.api.request("POST", f"{REVIEWS}/{path}", {"metadata": metadata, "spec": spec})
        return reply.require()["status"]["allowed"]

    real = namespace.api.get(place.path("ConfigMap", name), headers=as_user(user))
    assert real.status in (200, 403), f"the account's {verb} should get 200 or 403, but: {real}"
    if real.ok and verb == "list":
        listed = [item["metadata"]["name"] for item in real.body["items"]]
        assert "sample" in listed, f"the account's list should hold the ConfigMap sample, but holds {listed}"
    return {
        "SubjectAccessReview": review("subjectaccessreviews", {}),
        "LocalSubjectAccessReview": review(
            f"namespaces/{place.name}/localsubjectaccessreviews", {"namespace": place.name}
        ),
        "the request itself": real.ok,
    }


@pytest.mark.behaviour(
    "core/access-reviews",
    uses=("authorization",),
    docs="https://kubernetes.io/docs/reference/access-authn-authz/authorization/#checking-api-access",
    seconds=1,
)
def test_access_reviews(cluster, namespace, observed):
    """A SubjectAccessReview and a LocalSubjectAccessReview MUST agree with what an account really gets.

    That is 403 without a Role, the list with one, and 403 again once its binding is gone. Another verb, another
    namespace and another account stay denied.
    """
    reader, stranger = new_account(namespace, "reader"), new_account(namespace, "stranger")
    elsewhere = cluster.new_namespace()
    for place in (namespace, elsewhere):
        place.create(thing("ConfigMap")(place, "sample"))

    def assert_denied(case, user=reader, verb="list", place=namespace):
        found = answers(namespace, user, verb, place)
        assert not any(found.values()), f"{case} should be denied, but whether it is allowed is {found}"

    def wait_all(allowed, what):
        namespace.until(
            f"both reviews and the request itself to {what}",
            lambda: answers(namespace, reader, "list", namespace),
            lambda found: set(found.values()) == {allowed},
            seconds=45,
        )

    assert_denied("an account without a Role")
    namespace.create(thing("Role", rules=[rule("", "configmaps", "list")])(namespace, "lister"))
    subjects = [{"kind": "ServiceAccount", "name": "reader", "namespace": namespace.name}]
    binding = thing("RoleBinding", roleRef={"kind": "Role", "name": "lister"}, subjects=subjects)
    namespace.create(binding(namespace, "lister"))
    wait_all(True, "allow what the Role grants")
    assert_denied("a verb outside the Role", verb="get")
    assert_denied("a list in another namespace", place=elsewhere)
    assert_denied("another account", user=stranger)
    namespace.delete("RoleBinding", "lister")
    wait_all(False, "deny it once the binding is gone")
    return observed.present()
