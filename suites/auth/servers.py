"""API servers of the test's own, which may refuse their settings."""

import json
import re

from kubematrix.parts.own_components import own_apiserver

from .accounts import bearing

GROUP = "apiserver.config.k8s.io"


def configured(cluster, flag, config, more_flags=None, more_files=None):
    """A server whose `flag` names the file config.json, with this content."""
    files = {"config.json": json.dumps(config), **(more_files or {})}
    return own_apiserver(cluster, {flag: "{files}/config.json", **(more_flags or {})}, files)


def last_words(exited):
    """Its errors. An old server follows them with its usage, which names every flag and gate."""
    said = re.split(r"^Usage:", exited.log, flags=re.MULTILINE)[0]
    return "\n".join(line for line in said.splitlines() if not re.match(r"[IW]\d{4} ", line)).replace('\\"', '"')


def too_old(exited, flag, *, gates=(), config=None, field=None):
    """Why the server can't take a flag, a file's version or a field. Any other reason for its end fails the test."""
    reasons = {f"unknown flag: --{flag}": f"there is no --{flag}"}
    reasons |= {gate: f"the server ends, as the gate {gate} is off" for gate in gates}
    if config:
        unknown = 'no kind "{kind}" is registered for version "{apiVersion}"'.format_map(config)
        reasons[unknown] = f"the server ends, as it knows no {config['apiVersion']} of the file"
    if field:
        reasons[f'unknown field "{field}"'] = f"the server ends, as it knows no field {field}"
    found = [reason for words, reason in reasons.items() if re.search(rf"{re.escape(words)}(?!\w)", last_words(exited))]
    assert found, exited
    return found[0]


def create(server, path, name, **fields):
    return server.admin.request("POST", path, {"metadata": {"name": name}, **fields}).require()


def new_namespace(server, name):
    """Returns its path."""
    create(server, "/api/v1/namespaces", name)
    return f"/api/v1/namespaces/{name}"


def account_with_token(server):
    """A new ServiceAccount, and a token that was requested for it."""
    accounts = f"{new_namespace(server, 'own')}/serviceaccounts"
    account = create(server, accounts, "own")
    return account, create(server, f"{accounts}/own/token", "own", spec={})["status"]["token"]


def status_of(server, token):
    """200 if the token is valid: every user may read /api."""
    return server.anonymous.get("/api", headers=bearing(token)).status


def user_behind(cluster, server, token):
    """Waits until the token is valid, as the server fetches an issuer's keys in the background."""

    def review():
        path = "/apis/authentication.k8s.io/v1/tokenreviews"
        return server.admin.request("POST", path, {"spec": {"token": token}}).require()["status"]

    return cluster.until("the token to be accepted", review, lambda status: status.get("authenticated"))["user"]
