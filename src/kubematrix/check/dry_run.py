"""Asks a server what it would do with an object, and changes nothing."""

import json
import re
from typing import NamedTuple

from kubematrix.check.preparation import without_reference
from kubematrix.client.api import Api, NoAnswer
from kubematrix.client.discovery import Resource
from kubematrix.client.reply import Object, Reply, dig

_OPTIONS = {"dryRun": "All", "fieldValidation": "Warn"}
_LARGEST_REQUEST = 3 * 2**20


class Answer(NamedTuple):
    sent: Object
    reply: Reply
    warned: list[Reply]
    """The replies whose warnings count."""


class DryRun:
    def __init__(self, api: Api, own_server: bool, spare_namespaces: list[str]) -> None:
        self._api, self.own_server, self._spare_namespaces = api, own_server, spare_namespaces
        self.assumptions: set[str] = set()

    def send(self, resource: Resource, namespace: str | None, body: Object, moved: bool = False) -> Answer:
        """As a new object, or as an update if there is one of its name."""
        reply = self._create(resource.path(namespace), _encoded(body))
        if reply.ok:
            return Answer(body, reply, [reply])
        name = dig(body, "metadata.name")
        if reply.status == 404 and dig(reply.body, "details.kind") == "namespaces" and namespace != "default":
            spare = next(name for name in self._spare_namespaces if name != namespace)
            self.assumptions.add(f"there is no namespace {namespace}, so its objects were tried in {spare}")
            return self.send(resource, spare, _with_metadata(body, namespace=spare), moved=True)
        if reply.status == 409 and moved and name:  # its namesake there is a stranger
            return self.send(resource, namespace, _with_metadata(body, name=None, generateName=name[:40]), moved)
        if not moved and self._exists(resource, namespace, name, reply):
            update = self.update(resource.path(namespace, name), body)
            return Answer(body, update, [reply, update])
        if simpler := without_reference(body, reply, self.own_server):
            self.assumptions.add(simpler[1])
            return self.send(resource, namespace, simpler[0], moved)
        return Answer(body, reply, [reply])

    def _create(self, path: str, body: bytes) -> Reply:
        try:
            return self._api.request("POST", path, body, params=_OPTIONS)
        except NoAnswer:
            if len(body) <= _LARGEST_REQUEST:
                raise
            return Reply("POST", path, 413, {}, b"the server hangs up, as the object is over its limit of 3 MiB")

    def _exists(self, resource: Resource, namespace: str | None, name: object, refusal: Reply) -> bool:
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w.:@-]*", name)):
            return False
        # A port or a quota that the object itself holds is refused before its name is.
        return refusal.status == 409 or (
            refusal.status in (403, 422, 500) and self._api.get(resource.path(namespace, name)).ok
        )

    def update(self, path: str, new: Object) -> Reply:
        body = _encoded(new)
        # Under kubectl's name, fields that an earlier `kubectl apply` set and this manifest lacks are removed.
        params = _OPTIONS | {"fieldManager": "kubectl", "force": "true"}
        reply = self._api.request("PATCH", path, body, params=params, content_type="application/apply-patch+yaml")
        if "failed to create typed" in reply.message or reply.status == 415:  # it can't take an unknown field
            return self._api.request("PATCH", path, body, params=_OPTIONS, content_type="application/merge-patch+json")
        return reply


def _encoded(body: Object) -> bytes:
    """As small as kubectl's: escapes would triple some texts, and take them over the server's limit."""
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _with_metadata(body: Object, **changes: str | None) -> Object:
    return body | {"metadata": dig(body, "metadata", {}) | changes}
