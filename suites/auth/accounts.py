"""Service accounts of the test's own, and their tokens."""

import base64
import json

from ..samples import thing


def request_token(namespace, metadata=None, account="default"):
    body = {"kind": "TokenRequest", "apiVersion": "authentication.k8s.io/v1", "metadata": metadata or {}, "spec": {}}
    return namespace.api.request("POST", namespace.path("ServiceAccount", account, "token"), body)


def claims_of(token):
    return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))


def with_token(cluster, token, method, path, body=None, headers=None):
    headers = {"Authorization": f"Bearer {token}", **(headers or {})}
    return cluster.api_without_credentials().request(method, path, body, headers=headers)


def user_of(cluster, token):
    reply = with_token(cluster, token, "POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})
    return reply.require()["status"]["userInfo"]


def grant(cluster, namespace, account, rule):
    """Makes the account, and returns its Role once the authorizer honours that."""
    namespace.create(thing("ServiceAccount")(namespace, account))
    role = namespace.create(thing("Role", rules=[rule])(namespace, account))
    subjects = [{"kind": "ServiceAccount", "name": account, "namespace": namespace.name}]
    namespace.create(
        thing("RoleBinding", roleRef={"kind": "Role", "name": account}, subjects=subjects)(namespace, account)
    )
    resource, _, subresource = rule["resources"][0].partition("/")
    wanted = {"namespace": namespace.name, "verb": rule["verbs"][0], "resource": resource, "subresource": subresource}
    spec = {"user": f"system:serviceaccount:{namespace.name}:{account}", "resourceAttributes": wanted}

    def is_allowed():
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return cluster.api.request("POST", path, {"spec": spec}).require()["status"]["allowed"]

    cluster.until(f"the role of {account} to hold", is_allowed, judged=False)
    return role
