"""Checks all the objects on one server, in an order in which each finds what it needs."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import msgspec

from kubematrix.check import prerequisites
from kubematrix.check.dry_run import DryRun
from kubematrix.check.fields import finding
from kubematrix.check.inspector import NAMESPACE_NAME, Inspector, NoVerdict
from kubematrix.check.preparation import as_new
from kubematrix.check.replies import UNKNOWN_FIELD
from kubematrix.check.results import Checked, Entry, Finding, worst
from kubematrix.check.schema import Schema
from kubematrix.check.serving import Serving
from kubematrix.client.api import Api
from kubematrix.client.discovery import is_built_in
from kubematrix.client.guard import changes_nothing
from kubematrix.client.reply import dig
from kubematrix.manifests import Manifest
from kubematrix.model.errors import ClusterError, NotRun
from kubematrix.model.versions import Version
from kubematrix.output.words import counted

T = TypeVar("T")
_REQUESTS_AT_ONCE = 12
_CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
_NAMESPACE = ("", "Namespace")


class Scan:
    def __init__(
        self,
        api: Api,
        version: Version,
        *,
        own_server: bool,
        namespace: str,
        cancelled: threading.Event | None = None,
    ) -> None:
        """`namespace` is for the objects that name none. Somebody else's server gets nothing but dry runs."""
        self._version, self._own_server, self._namespace = str(version), own_server, namespace
        self._cancelled = cancelled or threading.Event()
        self._abandoned = False
        self._api = api.quiet
        self._api.guard = self._guard
        self._serving = Serving(self._api)
        self._dry_run = DryRun(self._api, own_server, list(dict.fromkeys([namespace, "default"])))
        self._inspector = Inspector(self._dry_run, Schema(self._api), version)
        self._findings: dict[Manifest, list[Finding]] = {}
        self._unchecked: dict[str, list[Manifest]] = defaultdict(list)
        self._crd_obstacles: dict[tuple[str, str], str] = {}
        self._notes: set[str] = set()

    def run(self, manifests: list[Manifest]) -> Checked:
        namespaces = [manifest for manifest in manifests if _type(manifest) == _NAMESPACE]
        crds = [manifest for manifest in manifests if _type(manifest) == _CRD]
        others = [manifest for manifest in manifests if _type(manifest) not in (_NAMESPACE, _CRD)]
        self._check_all([*namespaces, *crds])
        if self._own_server:
            self._create_namespaces(namespaces, others)
        self._provide_crds(crds, {_type(manifest) for manifest in others})
        # Custom resources go last, as the server holds them up for the first seconds of their CRD's life.
        self._check_all(sorted(others, key=lambda manifest: not is_built_in(manifest.group)))
        return Checked(
            versions=[self._version],
            objects=[self._entry(index, one) for index, one in enumerate(manifests) if one in self._findings],
            errors=[
                f"{counted(len(some), 'object')} got no verdict on {self._version}, such as {some[0].ref.place}: {why}"
                for why, some in sorted(self._unchecked.items())
            ],
            notes=sorted(self._notes | self._dry_run.assumptions),
        )

    def _check_all(self, manifests: list[Manifest]) -> None:
        for manifest in manifests:  # here, so that the threads don't all ask for the same thing
            self._serving.find(manifest.api_version, manifest.kind)
        self._in_parallel(self._check, manifests)

    def _check(self, manifest: Manifest) -> None:
        try:
            if resource := self._serving.find(manifest.api_version, manifest.kind):
                namespace = (manifest.namespace or self._namespace) if resource.namespaced else None
                self._findings[manifest] = self._inspector.inspect(manifest, resource, namespace)
            else:
                advice = self._serving.explain(manifest, self._crd_obstacles.get(_type(manifest)))
                self._findings[manifest] = [finding("not-served", manifest, "apiVersion", advice)]
        except (NoVerdict, NotRun) as reason:
            self._unchecked[str(reason).rpartition(" is forbidden: ")[2]].append(manifest)

    def _create_namespaces(self, definitions: list[Manifest], others: list[Manifest]) -> None:
        defined = {manifest.name: manifest for manifest in definitions if self._can_be_stored(manifest)}
        names = filter(NAMESPACE_NAME.fullmatch, {manifest.namespace or self._namespace for manifest in others})
        self._in_parallel(lambda name: prerequisites.create_namespace(self._api, name, defined.get(name)), names)

    def _provide_crds(self, crds: list[Manifest], used: set[tuple[str, str]]) -> None:
        copies = defaultdict(list)
        for crd in crds:
            copies[str(dig(crd.body, "spec.group")), str(dig(crd.body, "spec.names.kind"))].append(crd)
        self._in_parallel(lambda kind: self._provide_crd(kind, copies[kind]), used & copies.keys())

    def _provide_crd(self, kind: tuple[str, str], copies: list[Manifest]) -> None:
        # Of several, the last one counts, as it would after `kubectl apply`.
        crd = next(filter(self._can_be_stored, reversed(copies)), None)
        if not self._own_server:
            self._notes.add("custom resources were checked against the cluster's CRDs, not against those in the input")
            self._crd_obstacles[kind] = (
                f"A dry run can't install its CRD ({copies[-1].ref.place}). "
                "Install it first, or check with --k8s-backend native or kind."
            )
        elif crd is None:
            self._crd_obstacles[kind] = f"This version doesn't take its CRD ({copies[-1].ref.place}). Fix that first."
        elif conflict := prerequisites.install_crd(self._api, as_new(crd, None)):
            self._crd_obstacles[kind] = f"The names of its CRD ({crd.ref.place}) are taken: {conflict}."
        elif any(copy.body.get("spec") != crd.body["spec"] for copy in copies):
            self._notes.add(f"the input has different CRDs for {kind[1]}, and the one at {crd.ref.place} was used")

    def _can_be_stored(self, manifest: Manifest) -> bool:
        return manifest in self._findings and not any(
            one.verdict in ("rejected", "not-served") and one.message != UNKNOWN_FIELD
            for one in self._findings[manifest]
        )

    def _entry(self, index: int, manifest: Manifest) -> Entry:
        return Entry(
            index=index,
            **msgspec.structs.asdict(manifest.ref),
            version=self._version,
            verdict=worst(one.verdict for one in self._findings[manifest]),
            details=self._findings[manifest],
        )

    def _in_parallel(self, work: Callable[[T], None], items: Iterable[T]) -> None:
        threads = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
        try:
            list(threads.map(work, items))
        except BaseException:
            self._abandoned = True
            raise
        finally:  # with no wait, so that a server that hangs can't keep us deaf to further signals
            threads.shutdown(wait=False, cancel_futures=True)

    def _guard(self, method: str, path: str) -> None:
        if self._abandoned or self._cancelled.is_set():
            raise ClusterError("the check was interrupted")
        if not (self._own_server or changes_nothing(method, path)):
            raise ClusterError(f"{method} {path} would change the cluster")


def _type(manifest: Manifest) -> tuple[str, str]:
    return manifest.group, manifest.kind
