"""Checks all the objects on one server, in an order in which each finds what it needs."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from kubematrix.check import prerequisites
from kubematrix.check.dry_run import DryRun
from kubematrix.check.entries import Entries, Judged
from kubematrix.check.fields import finding
from kubematrix.check.inspector import NAMESPACE_NAME, Inspector, NoVerdict
from kubematrix.check.preparation import as_new
from kubematrix.check.replies import UNKNOWN_FIELD
from kubematrix.check.results import Checked, Finding
from kubematrix.check.schema import Schema
from kubematrix.check.serving import Serving
from kubematrix.check.traces import unserved_traces
from kubematrix.check.unfinished import with_placeholder_named
from kubematrix.check.updates import Updates, pairs
from kubematrix.client.api import Api
from kubematrix.client.discovery import is_built_in
from kubematrix.client.guard import changes_nothing
from kubematrix.client.health import check_storage_if_allowed, on_server_faults
from kubematrix.client.reply import dig
from kubematrix.manifests import Manifest, Reading, Remark
from kubematrix.model.errors import ClusterError, NotRun
from kubematrix.model.versions import Version
from kubematrix.output.words import counted
from kubematrix.rendering.helm import CHART

T = TypeVar("T")
_REQUESTS_AT_ONCE = 12
_CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
_NAMESPACE = ("", "Namespace")
_LIMITS = (("", "LimitRange"), ("", "ResourceQuota"))


class Scan:
    def __init__(
        self,
        api: Api,
        version: Version,
        *,
        own_server: bool,
        namespace: str,
        cancelled: threading.Event | None = None,
        check_health: Callable[[], None] | None = None,
    ) -> None:
        """`namespace` is for the objects that name none. Somebody else's server gets nothing but dry runs."""
        self._version, self._own_server, self._namespace = version, own_server, namespace
        self._cancelled = cancelled or threading.Event()
        self._abandoned = False
        self._api = api.quiet
        self._api.guard = self._guard
        on_server_faults(self._api, check_health or partial(check_storage_if_allowed, api))
        self._serving = Serving(self._api)
        self._dry_run = DryRun(self._api, own_server, list(dict.fromkeys([namespace, "default"])))
        self._inspector = Inspector(self._dry_run, Schema(self._api), version)
        self._findings: dict[Manifest, list[Finding]] = {}
        self._unchecked: dict[str, list[Manifest]] = defaultdict(list)
        self._crd_obstacles: dict[tuple[str, str], str] = {}
        self._served_elsewhere: set[tuple[str, str]] = set()
        """The kinds whose CRD a cluster holds, though this server would not take it anew."""
        self._provided: set[tuple[str, str]] = set()
        self._notes: set[str] = set()

    def run(self, manifests: list[Manifest]) -> Checked:
        checked = Checked(versions=[str(self._version)])
        Entries(manifests).add(self.judge(manifests), checked)
        return checked

    def judge(self, given: list[Manifest], render: Callable[[], Reading] | None = None) -> Judged:
        """`render` gives the charts' objects for this server."""
        rendered = render() if render else Reading()
        namespaces, crds = (_of_types([*given, *rendered.manifests], kind) for kind in (_NAMESPACE, _CRD))
        self._check_all([*namespaces, *crds])
        if render and crds and self._own_server:  # a chart may ask whether they are there
            self._provide_crds(crds, None)
            first, rendered = _of_types(rendered.manifests, _NAMESPACE, _CRD), render()
            rendered.manifests = first + [one for one in rendered.manifests if _type(one) not in (_NAMESPACE, _CRD)]
        manifests = [*given, *rendered.manifests]
        others = [manifest for manifest in manifests if _type(manifest) not in (_NAMESPACE, _CRD)]
        if self._own_server:
            self._create_namespaces(namespaces, others)
            self._create_limits(_of_types(others, *_LIMITS))
        self._provide_crds(crds, {_type(manifest) for manifest in others})
        # Custom resources go last, as the server holds them up for the first seconds of their CRD's life.
        self._check_all(sorted(others, key=lambda manifest: not is_built_in(manifest.group)))
        if self._own_server:
            self._try_updates(manifests)
        errors = [
            f"{counted(len(some), 'object')} got no verdict on {self._version}, "
            f"such as {some[0].ref.place or some[0].ref.title}: {why}"
            for why, some in sorted(self._unchecked.items())
        ]
        return Judged(
            self._version,
            {one: self._findings[one] for one in manifests if one in self._findings} | _unfit(rendered.refusals),
            [*errors, *(f"{problem} (for {self._version})" for problem in rendered.problems)],
            sorted(self._notes | self._dry_run.assumptions),
        )

    def _check_all(self, manifests: list[Manifest]) -> None:
        manifests = [manifest for manifest in manifests if manifest not in self._findings]
        for manifest in manifests:  # here, so that the threads don't all ask for the same thing
            self._serving.find(manifest.api_version, manifest.kind)
        self._in_parallel(self._check, manifests)

    def _check(self, manifest: Manifest) -> None:
        try:
            if resource := self._serving.find(manifest.api_version, manifest.kind):
                namespace = (manifest.namespace or self._namespace) if resource.namespaced else None
                found = self._inspector.inspect(manifest, resource, namespace)
                self._findings[manifest] = [*found, *unserved_traces(manifest, self._serving)]
            else:
                self._not_served(manifest)
        except (NoVerdict, NotRun) as reason:
            self._unchecked[str(reason).rpartition(" is forbidden: ")[2]].append(manifest)

    def _not_served(self, manifest: Manifest) -> None:
        obstacle = self._crd_obstacles.get(_type(manifest))
        successor = self._serving.successor(manifest.group, manifest.kind)
        is_known = obstacle or successor or is_built_in(manifest.group)
        is_known = is_known and _type(manifest) not in self._served_elsewhere
        if is_known or manifest.source != "helm-release":
            advice = self._serving.explain(manifest, obstacle)
            about = "object" if is_known else "crd"
            fault = finding(
                "not-served", manifest, "apiVersion", advice, about=about, remedy=successor and f"Use {successor}."
            )
            self._findings[manifest] = [with_placeholder_named(manifest, fault)]
        else:
            self._notes.add(f"the {manifest.kind}s of {manifest.origin} were not checked, as the input lacks their CRD")

    def _create_limits(self, limits: list[Manifest]) -> None:
        self._check_all(limits)
        for limit in filter(self._can_be_stored, reversed(limits)):
            namespace = limit.namespace or self._namespace
            prerequisites.create_limit(self._api, namespace, as_new(limit, namespace))

    def _try_updates(self, manifests: list[Manifest]) -> None:
        updates = Updates(self._api, self._dry_run, self._serving, self._namespace)
        for old, new in pairs(list(filter(self._can_be_stored, manifests)), self._namespace):
            self._findings[new] += updates.refusals(old, new)

    def _create_namespaces(self, definitions: list[Manifest], others: list[Manifest]) -> None:
        defined = {manifest.name: manifest for manifest in definitions if self._can_be_stored(manifest)}
        names = filter(NAMESPACE_NAME.fullmatch, {manifest.namespace or self._namespace for manifest in others})
        self._in_parallel(lambda name: prerequisites.create_namespace(self._api, name, defined.get(name)), names)

    def _provide_crds(self, crds: list[Manifest], used: set[tuple[str, str]] | None) -> None:
        """With no `used`, all of them."""
        copies = defaultdict(list)
        for crd in crds:
            copies[str(dig(crd.body, "spec.group")), str(dig(crd.body, "spec.names.kind"))].append(crd)
        wanted = (set(copies) if used is None else used & copies.keys()) - self._provided
        self._provided |= wanted
        self._in_parallel(lambda kind: self._provide_crd(kind, copies[kind]), wanted)

    def _provide_crd(self, kind: tuple[str, str], copies: list[Manifest]) -> None:
        # Of several, the last one counts, as it would after `kubectl apply`.
        crd = next(filter(self._can_be_stored, reversed(copies)), None)
        if not self._own_server:
            self._notes.add("custom resources were checked against the cluster's CRDs, not against those in the input")
            self._crd_obstacles[kind] = (
                f"A dry run can't install its CRD ({copies[-1].ref.place}). "
                "Install it first, or check with --k8s-backend native or kind."
            )
        elif crd is None and copies[-1].is_stored:
            self._served_elsewhere.add(kind)
            self._crd_obstacles[kind] = "Its stored CRD can't be created anew on this version."
        elif crd is None:
            self._crd_obstacles[kind] = f"This version doesn't take its CRD ({copies[-1].ref.place}). Fix that first."
        elif conflict := prerequisites.install_crd(self._api, as_new(crd, None)):
            self._crd_obstacles[kind] = f"The names of its CRD ({crd.ref.place}) are taken: {conflict}."
        elif any(copy.body.get("spec") != crd.body["spec"] for copy in copies):
            self._notes.add(f"the input has different CRDs for {kind[1]}, and the one at {crd.ref.place} was used")

    def _can_be_stored(self, manifest: Manifest) -> bool:
        return manifest in self._findings and not any(
            one.verdict in ("rejected", "not-served")
            and one.message != UNKNOWN_FIELD
            and one.about in ("object", "crd")
            for one in self._findings[manifest]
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


def _unfit(refusals: list[Remark]) -> dict[Manifest, list[Finding]]:
    remedy = "Use a release of the chart that supports this version."
    return {
        Manifest(
            one.file, 1, {"apiVersion": "v2", "kind": "Chart", "metadata": {"name": one.file}}, origin=CHART + one.file
        ): [Finding("rejected", 1, "kubeVersion", one.message, remedy)]
        for one in refusals
    }


def _of_types(manifests: list[Manifest], *types: tuple[str, str]) -> list[Manifest]:
    """Of two with one name the last counts, so those from a record of the past come first."""
    chosen = (manifest for manifest in manifests if _type(manifest) in types)
    return sorted(chosen, key=lambda manifest: manifest.source in ("manifest", "live-object"))


def _type(manifest: Manifest) -> tuple[str, str]:
    return manifest.group, manifest.kind
