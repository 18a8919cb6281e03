"""Finds the path of a kind by asking the server."""

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from itertools import chain
from urllib.parse import quote

from kubematrix.client.api import Api
from kubematrix.model.errors import ClusterError

# Kubernetes' own groups have no dot, or are among these. Other groups under k8s.io come from CRDs.
_OWN_GROUP = re.compile(
    r"[^.]*|(admissionregistration|apiextensions|apiregistration|auditregistration|authentication|authorization"
    r"|certificates|coordination|discovery|events|flowcontrol\.apiserver|internal\.apiserver|networking|node"
    r"|rbac\.authorization|resource|scheduling|settings|storage|storagemigration)\.k8s\.io"
)


class NotServed(AssertionError):
    """The server has no such kind."""


@dataclass(frozen=True)
class Resource:
    api_version: str
    kind: str
    plural: str
    namespaced: bool

    def path(self, namespace: str | None = None, name: str | None = None, subresource: str | None = None) -> str:
        scope = ["namespaces", quote(namespace, safe="")] if self.namespaced and namespace else []
        parts = [group_path(self.api_version), *scope, self.plural, name and quote(name, safe=":@"), subresource]
        return "/".join(part for part in parts if part)


def group_path(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def is_built_in(group: str) -> bool:
    return _OWN_GROUP.fullmatch(group) is not None


class Discovery:
    """Only built-in kinds are remembered, as a CRD may go at any time and another take its kind's name."""

    def __init__(self, api: Api) -> None:
        self._api = api.quiet
        self._built_in: dict[str, Resource] = {}
        self._last_seen: dict[str, Resource] = {}

    def for_test(self) -> "Discovery":
        """It knows the same built-in kinds, and nothing of another test's CRDs."""
        twin = copy(self)
        twin._last_seen = {}
        return twin

    def find(self, kind: str) -> Resource | None:
        """Takes "Job" for the version that the server prefers, or "batch/v1/Job"."""
        if kind in self._built_in:
            return self._built_in[kind]
        api_version, _, name = kind.rpartition("/")
        last = [self._last_seen[kind].api_version] if kind in self._last_seen else []
        for candidate in [api_version] if api_version else chain(last, self._api_versions()):
            listed = {resource.kind: resource for resource in self.resources(candidate)}
            if is_built_in(candidate.rpartition("/")[0]):
                for resource in listed.values():
                    self._built_in[f"{candidate}/{resource.kind}"] = resource
                    if not api_version:
                        self._built_in.setdefault(resource.kind, resource)
            if name in listed:
                self._last_seen[kind] = listed[name]
                return listed[name]
        return None

    def require(self, kind: str) -> Resource:
        """A kind whose CRD has gone keeps its path, so that a test can see the server's 404."""
        if resource := self.find(kind) or self._last_seen.get(kind):
            return resource
        raise NotServed(f"the server doesn't serve {kind}")

    def resources(self, api_version: str) -> list[Resource]:
        reply = self._api.get(group_path(api_version))
        if reply.status == 503 and is_built_in(api_version.rpartition("/")[0]):
            raise ClusterError(f"the server can't say what it serves in {api_version}: {reply}")
        if reply.status in (404, 503):  # 503 is an aggregated API whose server is down
            return []
        return [
            Resource(api_version, entry["kind"], entry["name"], entry["namespaced"])
            for entry in reply.require().get("resources") or []
            if "/" not in entry["name"]
        ]

    def _api_versions(self) -> Iterator[str]:
        yield "v1"
        groups = self._api.get("/apis").require()["groups"]
        # Old servers list "extensions" first, though each of its kinds has a better home.
        for group in sorted(groups, key=lambda group: group["name"] == "extensions"):
            yield from (version["groupVersion"] for version in group["versions"])
