"""Permissions for users of the test's own."""

import secrets

from ..samples import thing


def rule(group, resource, *verbs, **more):
    return {"apiGroups": [group], "resources": [resource], "verbs": list(verbs), **more}


def is_allowed(api, who, verb, resource, **attributes):
    """`who` holds a review's `user` or `groups`."""
    resource, _, subresource = resource.partition("/")
    spec = who | {"resourceAttributes": {"verb": verb, "resource": resource, "subresource": subresource, **attributes}}
    reply = api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": spec})
    return reply.require()["status"]["allowed"]


def bind(cluster, user, kind, role, holds, within=None):
    """Binds a role in a namespace, or else everywhere, and waits until the authorizer honours the rule `holds`."""
    fields = {"roleRef": {"kind": kind, "name": role}, "subjects": [{"kind": "User", "name": user}]}
    (within or cluster).create(thing("RoleBinding" if within else "ClusterRoleBinding", **fields)(within, _name()))
    wanted = {
        "group": holds["apiGroups"][0],
        "name": holds.get("resourceNames", [""])[0],
        "namespace": within.name if within else "",
    }
    who = {"user": user, "groups": ["system:authenticated"]}  # OpenShift refuses the proxy to anyone else
    cluster.until(
        f"the role of {user} to hold",
        lambda: is_allowed(cluster.api, who, holds["verbs"][0], holds["resources"][0], **wanted),
        judged=False,
    )


def allow(cluster, user, *rules, within=None):
    """Returns a new role with these rules, once it holds. The user must not have had the first of them."""
    kind = "Role" if within else "ClusterRole"
    role = (within or cluster).create(thing(kind, rules=list(rules))(within, _name()))
    bind(cluster, user, kind, role["metadata"]["name"], rules[0], within)
    return role


def as_user(user):
    return {"Impersonate-User": user}


def _name():
    return f"kubematrix-{secrets.token_hex(4)}"
