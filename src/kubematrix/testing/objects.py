"""kubectl's verbs on plain dicts, shared by the `cluster` and `namespace` fixtures."""

import builtins
import re
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from kubematrix.backends.base import OWNER_LABEL, RunningCluster
from kubematrix.client.api import Api
from kubematrix.client.crds import wait_served
from kubematrix.client.discovery import Discovery, Resource
from kubematrix.client.reply import Object, Reply, dig, has_condition
from kubematrix.client.waiting import WaitExpired, poll
from kubematrix.model.errors import InputError
from kubematrix.testing import templates
from kubematrix.testing.witness import Witness

if TYPE_CHECKING:
    from kubematrix.testing.gateways import Gateway

T = TypeVar("T")
Manifest = Object | str | Path
"""An object, or the name of a template with one document."""
WAIT_SECONDS = 90.0
_QUOTA_ATTEMPTS = 6
_PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "json": "application/json-patch+json",
    "strategic": "application/strategic-merge-patch+json",
}


@dataclass
class Context:
    """What the fixtures of one test share."""

    running: RunningCluster
    api: Api
    discovery: Discovery
    template_folders: list[Path]
    namespaces: list[str] = field(default_factory=list)
    leftovers: list[str] = field(default_factory=list)
    """The paths of the objects that the test made outside its namespaces."""
    shared_namespaces: set[str] = field(default_factory=set)
    """Those of `namespaces` that `Cluster.once` made. They outlive the test."""
    closers: ExitStack = field(default_factory=ExitStack)
    witness: Witness = field(default_factory=Witness)
    enclosed: bool = False
    """The programs that the test runs on this host can reach nothing but its cluster."""
    pod_users: dict[str | None, int] = field(default_factory=dict)
    """By namespace: the uid for our pods, where the cluster prescribes one."""
    avoids_deprecated: bool = False
    """On a cluster that it may not change, the test calls no API that may be deprecated."""
    gateway: "Gateway | None" = None
    """Its way into the cluster's network, once it has needed one."""
    outlives_closers: bool = False
    """What it makes is to last longer than `closers`, which end with the first test."""

    def events_in(self, namespace: str, reason: str | None = None) -> list[Object]:
        """Read for a diagnosis, so the request stays out of the evidence."""
        params = {"fieldSelector": f"reason={reason}"} if reason else {}
        return self.api.quiet.get(f"/api/v1/namespaces/{namespace}/events", params=params).body.get("items") or []


class Objects:
    """A verb fails the test unless the server agrees. Its `try_` twin returns the reply, whatever it is.

    A kind is "Job", for the version that the server prefers, or "batch/v1/Job".
    """

    def __init__(self, context: Context, namespace: str | None) -> None:
        self._context, self._namespace = context, namespace
        self.api = context.api
        """For any request that the verbs don't cover."""

    def serves(self, kind: str) -> bool:
        return self._context.discovery.find(kind) is not None

    def api_version(self, kind: str) -> str:
        """The group version in which the server prefers this kind."""
        return self._context.discovery.require(kind).api_version

    def path(self, kind: str, name: str | None = None, subresource: str | None = None) -> str:
        namespace = self._namespace or ("default" if name else None)
        return self._context.discovery.require(kind).path(namespace, name, subresource)

    def render_all(self, template: str | Path, /, **values: Any) -> builtins.list[Object]:
        """The documents of a template beside the test, or in a fixtures/ directory beside it."""
        access = self._context.running.access
        standard: dict[str, Any] = {"image": access.image, "namespace": self._namespace}
        standard["affinity"] = templates.avoiding(access.avoided_nodes)
        if user := self._context.pod_users.get(self._namespace):
            standard["pod_security"] = templates.POD_SECURITY | {"runAsUser": user}
        return templates.render(template, self._context.template_folders, standard | values)

    def render(self, template: str | Path, /, **values: Any) -> Object:
        documents = self.render_all(template, **values)
        if len(documents) != 1:
            raise InputError(f"{template} has {len(documents)} documents, not one. Use render_all or apply.")
        return documents[0]

    def try_create(self, manifest: Manifest, /, *, dry_run: bool = False, **values: Any) -> Reply:
        thing = manifest if isinstance(manifest, dict) else self.render(manifest, **values)
        resource, namespace, thing = self._place(thing)
        params = {"dryRun": "All" if dry_run else None}
        reply = self._write("POST", resource.path(namespace), thing, params=params)
        if not dry_run:
            self._remember(reply, resource, namespace)
        return reply

    def create(self, manifest: Manifest, /, **values: Any) -> Object:
        return self.try_create(manifest, **values).require()

    def try_apply(self, thing: Object, *, manager: str = "kubematrix", force: bool = True) -> Reply:
        resource, namespace, thing = self._place(thing)
        reply = self._write(
            "PATCH",
            resource.path(namespace, thing["metadata"]["name"]),
            thing,
            params={"fieldManager": manager, "force": str(force).lower()},
            content_type="application/apply-patch+yaml",
        )
        self._remember(reply, resource, namespace)
        return reply

    def apply(self, manifest: Manifest, /, **values: Any) -> builtins.list[Object]:
        """Applies an object, or every document of a template, on the server side."""
        things = [manifest] if isinstance(manifest, dict) else self.render_all(manifest, **values)
        return [self.try_apply(thing).require() for thing in things]

    def apply_files(self, *paths: str | Path) -> builtins.list[Object]:
        """Applies plain manifests, from files and directories, as kubectl reads them. They are no templates.

        Namespaces and CRDs go first, and are usable before the rest is applied.
        """
        from kubematrix.manifests.prepare import install_order, read_all, without_server_fields

        applied = []
        for manifest in sorted(read_all(map(self._beside_test, paths)).manifests, key=lambda m: install_order(m.kind)):
            place, body = manifest.ref.place, without_server_fields(manifest)
            assert self.serves(kind := f"{manifest.api_version}/{manifest.kind}"), f"{place}: {kind} is not served"
            reply = (self.try_apply if dig(body, "metadata.name") else self.try_create)(body)
            assert reply.ok, f"{place}: {reply}"
            self._wait_usable(reply.body)
            applied.append(reply.body)
        return applied

    def try_get(self, kind: str, name: str, *, subresource: str | None = None) -> Reply:
        return self.api.get(self.path(kind, name, subresource))

    def get(self, kind: str, name: str, *, subresource: str | None = None) -> Object:
        return self.try_get(kind, name, subresource=subresource).require()

    def find(self, kind: str, name: str) -> Object | None:
        """The object, or None if there is none."""
        reply = self.try_get(kind, name)
        return None if reply.status == 404 else reply.require()

    def list(
        self, kind: str, *, labels: Mapping[str, str] | None = None, fields: Mapping[str, str] | None = None
    ) -> builtins.list[Object]:
        params = {"labelSelector": _selector(labels), "fieldSelector": _selector(fields)}
        return self.api.get(self.path(kind), params=params).require().get("items") or []

    def try_patch(
        self, kind: str, name: str, patch: Any, *, subresource: str | None = None, style: str = "merge"
    ) -> Reply:
        """`style` is "merge", "json" or "strategic"."""
        return self._write("PATCH", self.path(kind, name, subresource), patch, content_type=_PATCH_TYPES[style])

    def patch(
        self, kind: str, name: str, patch: Any, *, subresource: str | None = None, style: str = "merge"
    ) -> Object:
        return self.try_patch(kind, name, patch, subresource=subresource, style=style).require()

    def try_delete(self, kind: str, name: str, *, grace_seconds: int | None = None) -> Reply:
        params: dict[str, Any] = {"gracePeriodSeconds": grace_seconds, "propagationPolicy": "Background"}
        return self.api.request("DELETE", self.path(kind, name), params=params)

    def delete(self, kind: str, name: str, *, grace_seconds: int | None = None) -> Object:
        return self.try_delete(kind, name, grace_seconds=grace_seconds).require()

    def until(
        self,
        what: str,
        look: Callable[[], T],
        done: Callable[[T], object] = bool,
        *,
        seconds: float = WAIT_SECONDS,
        judged: bool = True,
    ) -> T:
        """Calls `look` until `done` accepts its result, and returns that. Only the last look becomes evidence.

        At the deadline the test fails with what was seen last. An assertion in either function ends the wait early.
        Say `judged=False` if the test merely stands on this: the deadline then gives `error`, and not `fail`.
        """
        recorder = self.api.recorder
        try:
            with self.api.unrecorded():
                watchdog = self._context.running.check_health
                state = poll(what, look, done, seconds=seconds, describe=recorder.describe, watchdog=watchdog)
        except WaitExpired as error:
            error.judged = error.judged and judged
            recorder.add("wait", f"gave up waiting for {what}", str(error))
            raise
        self._context.witness.saw_effect |= judged and self._context.witness.relies_on_components
        recorder.add("wait", f"saw {what}", state)
        return state

    def wait(
        self,
        kind: str,
        name: str,
        done: Callable[[Object], object] = bool,
        what: str = "",
        *,
        seconds: float = WAIT_SECONDS,
        judged: bool = True,
    ) -> Object:
        """Waits until the object exists and `done` accepts it. `what` says for what, as in "to be bound"."""
        described = f"{kind} {name} {what or ('to exist' if done is bool else 'to meet a condition')}"
        return self.until(
            described,
            lambda: self.find(kind, name) or {},
            lambda found: found and done(found),
            seconds=seconds,
            judged=judged,
        )

    def wait_condition(
        self, kind: str, name: str, condition: str, *, seconds: float = WAIT_SECONDS, judged: bool = True
    ) -> Object:
        """Waits until this type in status.conditions is "True", as `kubectl wait --for=condition=...` does."""
        return self.wait(
            kind,
            name,
            lambda found: has_condition(found, condition),
            f"to be {condition}",
            seconds=seconds,
            judged=judged,
        )

    def wait_gone(self, kind: str, name: str, *, seconds: float = WAIT_SECONDS, judged: bool = True) -> None:
        self.until(
            f"{kind} {name} to be gone",
            lambda: self.find(kind, name),
            lambda found: not found,
            seconds=seconds,
            judged=judged,
        )

    def events(self, name: str | None = None) -> builtins.list[Object]:
        """The events about objects of this name, or all."""
        return self.list("v1/Event", fields={"involvedObject.name": name} if name else None)

    def _write(self, method: str, path: str, body: Any, **options: Any) -> Reply:
        """Sends again after a conflict over the namespace's ResourceQuota, which says nothing about this object."""
        for attempt in range(_QUOTA_ATTEMPTS):
            time.sleep(0.05 * attempt**2)
            reply = self.api.request(method, path, body, **options)
            raced = reply.status == 409 and dig(reply.body, "details.kind") == "resourcequotas"
            if not raced or "/resourcequotas" in path:
                break
        return reply

    def _beside_test(self, path: str | Path) -> Path:
        """A relative path is looked for as a template is, and else means what it does in the current directory."""
        folders = self._context.template_folders
        return next((folder / path for folder in folders if (folder / path).exists()), Path(path))

    def _wait_usable(self, thing: Object) -> None:
        name, access = thing["metadata"]["name"], self._context.running.access
        if thing["kind"] == "CustomResourceDefinition":
            try:
                conflict = wait_served(self.api, thing)
            except WaitExpired as error:
                error.judged = False
                raise
            assert not conflict, f"the CRD {name} can't be served: {conflict}"
        elif thing["kind"] == "Namespace" and access.spec.controllers and "controllers" not in access.lacks:
            needs_token = not access.spec.version.at_least("1.24")
            Objects(self._context, name).wait(
                "ServiceAccount",
                "default",
                lambda found: not needs_token or found.get("secrets"),
                "to be usable",
                judged=False,
            )

    def _place(self, thing: Object) -> tuple[Resource, str | None, Object]:
        api_version = thing.get("apiVersion") or self.api_version(thing["kind"])
        resource = self._context.discovery.require(f"{api_version}/{thing['kind']}")
        namespace = dig(thing, "metadata.namespace") or self._namespace or "default"
        thing = thing | {"apiVersion": api_version}
        is_stored = not re.fullmatch(r"auth(oriz|entic)ation\.k8s\.io/.*", api_version)  # a review takes no label
        if is_stored and not (resource.namespaced and namespace in self._context.namespaces):
            thing = templates.merged(thing, {"metadata": {"labels": {OWNER_LABEL: self._context.running.access.name}}})
        return resource, namespace if resource.namespaced else None, thing

    def _remember(self, reply: Reply, resource: Resource, namespace: str | None) -> None:
        name = dig(reply.body, "metadata.name")
        if (
            reply.status == 201
            and name
            and dig(reply.body, "metadata.uid")
            and (namespace not in self._context.namespaces or namespace in self._context.shared_namespaces)
        ):
            self._context.leftovers.append(resource.path(namespace, name))


def _selector(pairs: Mapping[str, str] | None) -> str | None:
    return ",".join(f"{key}={value}" for key, value in pairs.items()) if pairs else None
