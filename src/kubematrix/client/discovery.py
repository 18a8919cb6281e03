"""Finds the path of a kind by asking the server."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from kubematrix.client.api import Api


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


class Discovery:
    def __init__(self, api: Api) -> None:
        self._api = api.quiet
        self._found: dict[str, Resource] = {}

    def find(self, kind: str) -> Resource | None:
        """Takes "Job" for the version that the server prefers, or "batch/v1/Job". Only a hit is remembered."""
        if kind not in self._found:
            api_version, _, name = kind.rpartition("/")
            for candidate in [api_version] if api_version else self._api_versions():
                for resource in self.resources(candidate):
                    self._found[f"{candidate}/{resource.kind}"] = resource
                    if not api_version:
                        self._found.setdefault(resource.kind, resource)
                if f"{candidate}/{name}" in self._found:
                    break
        return self._found.get(kind)

    def require(self, kind: str) -> Resource:
        if resource := self.find(kind):
            return resource
        raise NotServed(f"the server doesn't serve {kind}")

    def resources(self, api_version: str) -> list[Resource]:
        reply = self._api.get(group_path(api_version))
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
