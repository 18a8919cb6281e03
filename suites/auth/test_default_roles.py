"""What the roles `view` and `edit` allow. The controller manager aggregates their rules."""

from datetime import UTC, datetime

import pytest

from .roles import as_user, bind, rule

DOCS = "https://kubernetes.io/docs/reference/access-authn-authz/rbac/#user-facing-roles"


def holder_of(cluster, namespace, role, holds):
    """A function that lists a kind as a user with that role, or that tries to create an object of it."""
    user = f"{namespace.name}-{role}"
    bind(cluster, user, "ClusterRole", role, holds, within=namespace)

    def act(kind, **fields):
        if not fields:
            return namespace.api.get(namespace.path(kind), headers=as_user(user))
        body = {"metadata": {"name": "a"}, **fields}
        return namespace.api.request("POST", namespace.path(kind), body, headers=as_user(user))

    return act


@pytest.mark.behaviour("auth/default-roles-events-api", default="1.35", needs="controllers", docs=DOCS)
def test_default_roles_events_api(cluster, namespace, observed):
    """In events.k8s.io, the role `view` MUST allow reading Events but not writing them, and `edit` MUST allow both."""
    viewer = holder_of(cluster, namespace, "view", rule("", "events", "list"))
    editor = holder_of(cluster, namespace, "edit", rule("", "configmaps", "create"))
    kind = next(filter(cluster.serves, ("events.k8s.io/v1/Event", "events.k8s.io/v1beta1/Event")))
    event = {
        "eventTime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        "regarding": {"kind": "ServiceAccount", "namespace": namespace.name, "name": "default"},
        "reportingController": "kubematrix.test/sample",
        "reportingInstance": "one",
        "action": "Test",
        "reason": "Tested",
        "type": "Normal",
    }
    viewer("v1/Event").require()
    assert viewer(kind, **event).status == 403
    written, listed = editor(kind, **event), viewer(kind)
    if written.status == listed.status == 403:
        return observed.absent("both roles know only the core group's Events")
    written.require()
    assert listed.ok, listed
    return observed.present()


@pytest.mark.behaviour(
    "auth/edit-role-endpoints-read-only",
    default="1.22",
    needs="controllers",
    breaking=True,
    remedy="Grant writing Endpoints in a role of your own, where users of `edit` or `admin` keep them for Services "
    "without selectors.",
    docs="https://kubernetes.io/docs/reference/access-authn-authz/rbac/#write-access-for-endpoints",
)
def test_edit_role_endpoints_read_only(cluster, namespace, observed):
    """The role `edit` MUST allow reading Endpoints, and not creating them.

    It holds for new clusters. One that was upgraded from before 1.22 keeps the old rule until someone removes it.
    """
    editor = holder_of(cluster, namespace, "edit", rule("", "services", "create"))
    editor("Service", spec={"clusterIP": "None"}).require()
    editor("Endpoints").require()
    if (reply := editor("Endpoints", subsets=[])).ok:
        return observed.absent("it allows creating them")
    assert reply.status == 403 and 'cannot create resource "endpoints"' in reply.message, reply
    return observed.present()
