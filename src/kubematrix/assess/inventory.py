"""Takes in objects one by one, and keeps only what an assessment needs of each."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from kubematrix.assess import components
from kubematrix.assess.pods import Pods, controller_of, has_ended, pods_of
from kubematrix.assess.secrets import without_data
from kubematrix.catalogue.breaking import Breaking, Hit
from kubematrix.check.comparison import differences
from kubematrix.client.discovery import is_built_in
from kubematrix.client.reply import Object
from kubematrix.manifests import Manifest, Remark, records
from kubematrix.manifests.prepare import without
from kubematrix.manifests.sources import is_settings
from kubematrix.model.affects import ApiVersion
from kubematrix.model.objects import ObjectRef
from kubematrix.model.shapes import mapping

_LOOKED_AT = (
    *("Node", "Namespace", "Service", "PodDisruptionBudget", "HorizontalPodAutoscaler", "CustomResourceDefinition"),
    *("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"),
)
# What a server took once, every server takes.
_NOT_SENT_IF_STORED = ("ConfigMap", "Secret", "ServiceAccount", "Node")
_ACT_ON_OTHERS = ("Namespace", "LimitRange", "ResourceQuota", "CustomResourceDefinition")


class Affected(NamedTuple):
    hit: Hit
    ref: ObjectRef
    source: str
    origin: str
    is_stored: bool
    manager: str = ""
    """Who wrote it in that API version, for a trace in managedFields."""


class Inventory:
    def __init__(self, breaking: Breaking, namespace: str) -> None:
        self._breaking, self.namespace = breaking, namespace
        self._helm_records: list[Manifest] = []
        self.count = 0
        self.written: list[Manifest] = []
        """For the servers."""
        self.affected: list[Affected] = []
        self.pods: list[Pods] = []
        self.by_kind: dict[str, list[Manifest]] = defaultdict(list)
        self.problems: list[Remark] = []

    def add_all(self, manifests: Iterable[Manifest]) -> None:
        for manifest in manifests:
            self.count += 1
            if records.is_helm_record(manifest):
                self._helm_records.append(manifest)
            elif is_settings(manifest):
                self._match_settings(manifest, manifest.body)
            else:
                self._add(without_data(manifest))
        releases, self._helm_records = records.helm_objects(self._helm_records), []
        self.problems += releases.problems
        for manifest in map(without_data, releases.manifests):
            self._match(manifest)
            self.written.append(manifest)

    def surroundings(self) -> list[Manifest]:
        """What a server must have for its answers on the others."""
        return [manifest for manifest in self.written if manifest.kind in _ACT_ON_OTHERS]

    def _add(self, manifest: Manifest) -> None:
        if is_built_in(manifest.group):
            self._remember(manifest)
        if controller_of(manifest).get("kind") == "Node":  # a static pod: only its flags are its owner's
            self._match(manifest, only_flags=True)
        elif manifest.kind in _ACT_ON_OTHERS or not _is_nobodys(manifest):
            self._match(manifest)
            self._match_traces(manifest)
            if not (manifest.is_stored and manifest.kind in _NOT_SENT_IF_STORED):
                self.written += [_slim(manifest), *_as_applied(manifest)]

    def _remember(self, manifest: Manifest) -> None:
        if pods := pods_of(manifest, manifest.namespace or self.namespace):
            self.pods.append(pods)
        if manifest.kind in _LOOKED_AT or (manifest.kind, manifest.name) == ("DaemonSet", "kube-proxy"):
            metadata = without(manifest.metadata, ("managedFields", "annotations"))
            self.by_kind[manifest.kind].append(replace(manifest, body=manifest.body | {"metadata": metadata}))

    def _match(self, manifest: Manifest, *, only_flags: bool = False) -> None:
        for hit in self._breaking.hits(manifest.body):
            if hit.names or not only_flags:
                self._record(hit, manifest, "flags" if hit.names else manifest.source)
        for file in components.files_in(manifest) if manifest.kind == "ConfigMap" else ():
            self._match_settings(manifest, file)

    def _match_settings(self, holder: Manifest, file: Object) -> None:
        for subject in components.subjects_of(file):
            for hit in self._breaking.hits(subject):
                self._record(hit if subject is holder.body else hit._replace(place=()), holder, "flags")

    def _match_traces(self, manifest: Manifest) -> None:
        """For the minors that have no server."""
        traces = {("managed-fields", manager, version) for _, manager, version in records.managers(manifest)}
        if applied := records.last_applied(manifest):
            traces.add(("last-applied", "", applied.api_version))
        for source, manager, version in sorted(traces):
            if version != manifest.api_version and manager not in records.CONTROL_PLANE_MANAGERS:
                for hit in self._breaking.hits({"apiVersion": version, "kind": manifest.kind}):
                    if any(isinstance(rule, ApiVersion) for rule in hit.behaviour.affects):
                        self._record(hit, manifest, source, manager)

    def _record(self, hit: Hit, manifest: Manifest, source: str, manager: str = "") -> None:
        is_stored = manifest.is_stored or manifest.source == "helm-release"
        ref = ref_of(manifest, manifest.line_of(hit.place))
        self.affected.append(Affected(hit, ref, source, manifest.origin, is_stored, manager))


def ref_of(manifest: Manifest, line: int | None = None) -> ObjectRef:
    """A live object has no file."""
    return ObjectRef(
        api_version=manifest.api_version,
        kind=manifest.kind,
        namespace=manifest.namespace,
        name=manifest.name,
        file=manifest.file or None,
        line=(line or manifest.line) if manifest.file else None,
    )


def _is_nobodys(manifest: Manifest) -> bool:
    """Kubernetes made it, from something else that is assessed or for itself. Or it has ended."""
    if not manifest.is_stored or records.LAST_APPLIED in mapping(manifest.metadata.get("annotations")):
        return False
    owner = str(controller_of(manifest).get("apiVersion", ""))
    writers = {manager for _, manager, _ in records.managers(manifest)} - {"before-first-apply"}
    is_bootstrapped = "kubernetes.io/bootstrapping" in mapping(manifest.metadata.get("labels"))
    is_own = is_bootstrapped or bool(writers and writers <= records.CONTROL_PLANE_MANAGERS)
    return is_own or bool(owner and is_built_in(owner.rpartition("/")[0])) or has_ended(manifest)


def _slim(manifest: Manifest) -> Manifest:
    """Without the status, and without the field sets, which are half of a stored object."""
    if not manifest.is_stored:
        return manifest
    entries = [{"manager": manager, "apiVersion": version} for _, manager, version in records.managers(manifest)]
    metadata = manifest.metadata | {"managedFields": entries}
    return replace(manifest, body=without(manifest.body, ("status",)) | {"metadata": metadata})


def _as_applied(manifest: Manifest) -> list[Manifest]:
    """The last applied form, if it holds anything that the stored one doesn't."""
    applied = records.last_applied(manifest) if manifest.is_stored else None
    if not applied or all(one.may_be_omitted for one in differences(applied.body, manifest.body)):
        return []
    return [without_data(applied)]
