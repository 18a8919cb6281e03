import pytest

from kubematrix.parts.own_components import own_apiserver
from kubematrix.parts.webhooks import authorization_webhook
from kubematrix.testing import dig

from .reviews import review_list

USER = "reader"
ONE_NODE = {"key": "spec.nodeName", "operator": "In", "values": ["n1"]}
ONE_TEAM = {"key": "team", "operator": "In", "values": ["blue"]}
FLAGS = {
    "authorization-mode": "RBAC,Webhook",
    "authorization-webhook-config-file": "{files}/webhook.json",
    "authorization-webhook-version": "v1",
}


def allows(review):
    """Only lists that are narrowed to one node, or to one team."""
    return review["user"] == USER and (
        dig(review, "resourceAttributes.fieldSelector.requirements") == [ONE_NODE]
        or dig(review, "resourceAttributes.labelSelector.requirements") == [ONE_TEAM]
    )


@pytest.mark.behaviour(
    "auth/authorize-with-selectors",
    gate="AuthorizeWithSelectors",
    alpha="1.31",
    default="1.32",
    stable="1.34",
    docs=["https://kubernetes.io/docs/reference/access-authn-authz/webhook/", "https://kep.k8s.io/4601"],
    apart=True,
    seconds=8,
)
def test_authorize_with_selectors(cluster, observed):
    """A list's field and label selectors MUST reach the authorizers, so that one can allow only a narrowed list.

    Vendors list this under 1.34, when it became stable.
    """
    plain = review_list(cluster, fieldSelector={"requirements": [ONE_NODE]})
    ambiguous = review_list(cluster, fieldSelector={"requirements": [ONE_NODE], "rawSelector": "spec.nodeName=n1"})
    if plain.dropped("spec.resourceAttributes.fieldSelector"):
        ambiguous.require()
        return observed.absent("a SubjectAccessReview drops its selector")
    plain.require()
    assert ambiguous.refused("spec.resourceAttributes.fieldSelector"), ambiguous
    observed.present_so_far("binaries")

    observed.note("ours: the authorization webhook")
    cluster.stand_in("an authorization webhook")
    with (
        authorization_webhook(cluster.local_machine(), allows) as config,
        own_apiserver(cluster, FLAGS, {"webhook.json": config}) as server,
    ):

        def status(**selector):
            return server.admin.get("/api/v1/pods", params=selector, headers={"Impersonate-User": USER}).status

        assert [status(fieldSelector="spec.nodeName=n1"), status(labelSelector="team=blue")] == [200, 200]
        assert [status(), status(fieldSelector="spec.nodeName=n2"), status(labelSelector="team=red")] == [403] * 3
    return observed.present()
