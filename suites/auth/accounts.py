"""Service accounts of the test's own, and their tokens."""

import base64
import json

from ..samples import thing
from .roles import allow


def request_token(namespace, metadata=None, account="default", headers=None, **spec):
    body = {"kind": "TokenRequest", "apiVersion": "authentication.k8s.io/v1", "metadata": metadata or {}, "spec": spec}
    return namespace.api.request("POST", namespace.path("ServiceAccount", account, "token"), body, headers=headers)


def token_of(namespace, account="default", **spec):
    return request_token(namespace, account=account, **spec).require()["status"]["token"]


def new_account(namespace, name, **fields):
    """Returns its user's name."""
    namespace.create(thing("ServiceAccount", **fields)(namespace, name))
    return f"system:serviceaccount:{namespace.name}:{name}"


def reference_to(bound):
    """A TokenRequest's `boundObjectRef`."""
    return {"apiVersion": "v1", "kind": bound["kind"]} | {key: bound["metadata"][key] for key in ("name", "uid")}


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


def status_with(cluster, token):
    """200 if the token is valid: every user may read /api."""
    return with_token(cluster, token, "GET", "/api").status


def wait_refused(cluster, token):
    """The server remembers a valid token for ten seconds."""
    cluster.until("the token to be refused", lambda: status_with(cluster, token), lambda status: status == 401)


def claims_of(token):
    return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))


def with_token(cluster, token, method, path, body=None, headers=None):
    return cluster.api_without_credentials().request(method, path, body, headers=bearing(token) | (headers or {}))


def user_of(cluster, token):
    reply = with_token(cluster, token, "POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})
    return reply.require()["status"]["userInfo"]


def grant(cluster, namespace, account, rule):
    """Makes the account, and returns its Role once the authorizer honours that."""
    return allow(cluster, new_account(namespace, account), rule, within=namespace)
