"""Reads a live cluster: with GET alone, in pages, at a limited rate, and never through a deprecated API."""

import time
from collections.abc import Iterator

from kubematrix.assess.results import NotChecked
from kubematrix.client.api import Api
from kubematrix.client.deprecation import may_be_deprecated
from kubematrix.client.discovery import Resource, group_path, is_built_in
from kubematrix.client.health import check_storage_if_allowed
from kubematrix.client.reply import Object, Reply, dig
from kubematrix.manifests import Manifest
from kubematrix.manifests.records import HELM_TYPE, last_applied
from kubematrix.model.errors import ClusterError, NotRun
from kubematrix.model.versions import Version
from kubematrix.output.words import listed

PAGE = 500
REQUESTS_A_SECOND = 25
BURST = 50
"""Most of the first requests are discovery, or lists of next to nothing."""
_PAGE_OF_LARGE = 20
_NOBODY_WRITES = (
    "events",
    "controllerrevisions",
    "ipaddresses",
    "resourceslices",
    "storageversions",
    "leasecandidates",
)
# Of these, only those that somebody has applied are of interest.
_PROGRAMS_WRITE = ("leases", "csinodes", "volumeattachments", "certificatesigningrequests", "csistoragecapacities")
# Any other beta API may be deprecated, which only a request would tell. These were not while they were the newest.
_SAFE_IN_BETA = ("cronjobs", "poddisruptionbudgets", "flowschemas", "prioritylevelconfigurations")
_HELMS = "owner=helm,status notin (superseded,uninstalled)"


class Unread(Exception):
    """Why the cluster didn't give something."""


class LiveCluster:
    def __init__(self, api: Api, version: Version) -> None:
        self._api, self._version = api.quiet, version
        self._api.guard = self._pace
        self._next_request = float("-inf")
        self._unread: dict[str, list[str]] = {}
        self.newest: dict[tuple[str, str], Resource] = {}
        """The built-in resources by group and plural, each in the version that the control plane itself uses."""
        self.avoided: list[Resource] = []
        """Those that are served only in a version that may be deprecated."""
        self.unlisted_kinds: set[str] = set()

    def objects(self) -> Iterator[Manifest]:
        self._discover()
        custom: list[Resource] = []
        for (group, _), resource in self.newest.items():
            if group == "extensions":  # each of its kinds has a better home
                continue
            is_risky = may_be_deprecated(resource.api_version, resource.plural, self._version)
            is_of_programs = resource.plural in _PROGRAMS_WRITE
            if resource.plural in _NOBODY_WRITES or (is_risky and (is_of_programs or resource.api_version == "v1")):
                continue
            if is_risky and resource.plural not in _SAFE_IN_BETA:
                self.avoided.append(resource)
                continue
            for manifest in self._list(resource):
                custom += self._served_by(manifest.body) if manifest.kind == "CustomResourceDefinition" else ()
                if not is_of_programs or last_applied(manifest):
                    yield manifest
        for resource in custom:
            yield from self._list(resource)

    def metrics(self) -> str:
        try:
            return self._get("/metrics").text
        except Unread as why:
            self._note(str(why), "the clients of removed APIs")
            return ""

    def not_checked(self) -> list[NotChecked]:
        return [NotChecked(listed(what), reason) for reason, what in self._unread.items()]

    def _discover(self) -> None:
        try:
            groups = self._get("/apis").body["groups"]
            versions = [
                one["groupVersion"] for group in groups if is_built_in(group["name"]) for one in group["versions"]
            ]
            lists = {version: self._get(group_path(version)).body["resources"] for version in ("v1", *versions)}
        except Unread as why:
            raise ClusterError(f"the cluster's APIs can't be discovered: {why}.") from None
        for version, entries in lists.items():
            for entry in entries:
                if "/" not in entry["name"] and "list" in entry["verbs"]:
                    resource = Resource(version, entry["kind"], entry["name"], entry["namespaced"])
                    self.newest.setdefault((version.rpartition("/")[0], entry["name"]), resource)

    def _served_by(self, crd: Object) -> list[Resource]:
        spec, plural = crd["spec"], crd["spec"]["names"]["plural"]
        served = sorted((one for one in spec["versions"] if one["served"]), key=lambda one: not one["storage"])
        if not (current := [one["name"] for one in served if not one.get("deprecated")]):
            if served:
                self._note("each of their versions is deprecated", f"{plural}.{spec['group']}")
            return []
        return [Resource(f"{spec['group']}/{current[0]}", spec["names"]["kind"], plural, spec["scope"] == "Namespaced")]

    def _list(self, resource: Resource) -> Iterator[Manifest]:
        params: dict[str, str | int | None] = {"limit": PAGE}
        what = f"{resource.plural}.{resource.api_version.rpartition('/')[0]}".rstrip(".")
        if what == "secrets":  # no other is read
            params = {"limit": _PAGE_OF_LARGE, "labelSelector": _HELMS, "fieldSelector": f"type={HELM_TYPE}"}
            what = "Helm releases"
        elif resource.kind == "CustomResourceDefinition":
            params, what = {"limit": _PAGE_OF_LARGE}, "CRDs with their custom resources"
        named = {"apiVersion": resource.api_version, "kind": resource.kind}
        try:
            while True:
                page = self._get(resource.path(), params).body
                yield from (Manifest("", 0, item | named, source="live-object") for item in page.get("items") or ())
                if not (token := dig(page, "metadata.continue")):
                    return
                params["continue"] = token
        except Unread as why:
            self._note(str(why), what)
            self.unlisted_kinds.add(resource.kind)

    def _get(self, path: str, params: dict[str, str | int | None] | None = None) -> Reply:
        try:
            reply = self._api.get(path, params=params, seconds=120)
        except NotRun:
            raise Unread("your roles don't allow reading them") from None
        if reply.status >= 500:  # without etcd, each further list would take a minute to fail
            check_storage_if_allowed(self._api)
        if not reply.ok:
            raise Unread(f"the server answered {reply.status}: {reply.message[:300]}")
        return reply

    def _note(self, reason: str, what: str) -> None:
        if what not in self._unread.setdefault(reason, []):
            self._unread[reason].append(what)

    def _pace(self, method: str, path: str) -> None:
        if method != "GET":
            raise ClusterError(f"{method} {path} would be more than a read")
        now = time.monotonic()
        self._next_request = max(self._next_request, now - BURST / REQUESTS_A_SECOND) + 1 / REQUESTS_A_SECOND
        time.sleep(max(0, self._next_request - now))
