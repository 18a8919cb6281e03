"""Takes in objects one by one, and keeps only what an assessment needs of each."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import msgspec

from kubematrix.assess import components
from kubematrix.assess.pods import Pods, controller_of, has_ended, pods_of
from kubematrix.assess.secrets import without_data
from kubematrix.catalogue.breaking import Hit, bundled_breaking
from kubematrix.check.comparison import differences
from kubematrix.check.offspring import POD_TEMPLATES
from kubematrix.client.discovery import is_built_in
from kubematrix.client.reply import Object, dig
from kubematrix.manifests import Manifest, Remark, records
from kubematrix.manifests.prepare import without
from kubematrix.manifests.sources import is_settings
from kubematrix.model.affects import ApiVersion
from kubematrix.model.objects import ObjectRef
from kubematrix.model.shapes import mapping

CRI_SOCKET = "kubeadm.alpha.kubernetes.io/cri-socket"
_LOOKED_AT = (
    *("Node", "Namespace", "Service", "PodDisruptionBudget", "HorizontalPodAutoscaler", "CustomResourceDefinition"),
    *("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"),
)
# What a server took once, every server takes.
_NOT_SENT_IF_STORED = ("ConfigMap", "Secret", "ServiceAccount", "Node")
# Kubernetes may write these alone, but only as somebody's class, claim or template told it to.
_ALWAYS_SOMEBODYS = ("PersistentVolume", "Secret", "Pod", *POD_TEMPLATES)
_ACT_ON_OTHERS = ("Namespace", "LimitRange", "ResourceQuota", "CustomResourceDefinition")
_SETTINGS = {"command", "args", "env"}


class Affected(NamedTuple):
    hit: Hit
    ref: ObjectRef
    source: str
    origin: str
    is_stored: bool
    manager: str = ""
    """Who wrote it in that API version, for a trace in managedFields."""


class Inventory:
    def __init__(self, namespace: str) -> None:
        self.namespace = namespace
        self._helm_records: list[Manifest] = []
        self._workloads: set[str] = set()
        """The uids of those that were taken in."""
        self._strays: dict[str, Manifest] = {}
        """By the uid of a workload that was not, one of the objects that it made."""
        self.count = 0
        self.has_seen_the_apiserver = False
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
        self._add_strays()
        releases, self._helm_records = records.helm_objects(self._helm_records), []
        self.problems += releases.problems
        for manifest in map(without_data, releases.manifests):
            self._match(manifest)
            self.written.append(manifest)

    def surroundings(self) -> list[Manifest]:
        """What a server must have for its answers on the others."""
        return [manifest for manifest in self.written if manifest.kind in _ACT_ON_OTHERS]

    def _add(self, manifest: Manifest) -> None:
        if manifest.is_stored and manifest.source == "manifest" and not manifest.origin:
            manifest = replace(manifest, source="live-object")
        if is_built_in(manifest.group):
            self._remember(manifest)
        owner = controller_of(manifest)
        if owner.get("kind") == "Node":  # a static pod: only its flags are its owner's
            self._match(manifest, only_flags=True)
            self.has_seen_the_apiserver |= "kube-apiserver" in manifest.name
        elif manifest.kind in _ACT_ON_OTHERS or not _is_nobodys(manifest):
            self._take(manifest)
        elif owner.get("kind") in POD_TEMPLATES and str(owner.get("uid")) not in self._workloads and _runs(manifest):
            self._strays.setdefault(str(owner.get("uid")), _slim(manifest))

    def _add_strays(self) -> None:
        """In a dump of pods, or with a lesser role, they are all that shows of their workloads."""
        strays, self._strays = self._strays, {}
        for stray in strays.values():
            self._take(stray)

    def _take(self, manifest: Manifest) -> None:
        self._match(manifest)
        self._match_traces(manifest)
        if not (manifest.is_stored and manifest.kind in _NOT_SENT_IF_STORED):
            self.written += [_slim(manifest), *_as_applied(manifest)]

    def _remember(self, manifest: Manifest) -> None:
        if manifest.kind in POD_TEMPLATES and manifest.is_stored:
            self._workloads.add(uid := str(manifest.metadata.get("uid")))
            self._strays.pop(uid, None)
        if pods := pods_of(manifest, manifest.namespace or self.namespace):
            self.pods.append(pods)
        if manifest.kind in _LOOKED_AT or (manifest.kind, manifest.name) == ("DaemonSet", "kube-proxy"):
            metadata = without(manifest.metadata, ("managedFields",))
            annotations = mapping(metadata.get("annotations"))  # the others can be as large as the object
            metadata["annotations"] = {key: annotations[key] for key in annotations.keys() & {CRI_SOCKET}}
            self.by_kind[manifest.kind].append(replace(manifest, body=manifest.body | {"metadata": metadata}))

    def _match(self, manifest: Manifest, *, only_flags: bool = False) -> None:
        body = manifest.body | {"metadata": without(manifest.metadata, ("managedFields",))}  # slow to search
        for hit in bundled_breaking().hits(body):
            is_setting = hit.names or (only_flags and not _SETTINGS.isdisjoint(hit.place))
            if is_setting or not only_flags:
                self._record(hit, manifest, "flags" if is_setting else manifest.source)
        for command in components.wrapped_commands(body):
            for hit in bundled_breaking().hits(command):
                self._record(hit, manifest, "flags")
        for file in components.files_in(manifest) if manifest.kind == "ConfigMap" else ():
            self._match_settings(manifest, file)

    def _match_settings(self, holder: Manifest, file: Object) -> None:
        for subject in components.subjects_of(file):
            for hit in bundled_breaking().hits(subject):
                if not (hit.place == ("apiVersion",) and components.is_rewritten(holder)):
                    self._record(hit if subject is holder.body else hit._replace(place=()), holder, "flags")

    def _match_traces(self, manifest: Manifest) -> None:
        """For the minors that have no server."""
        traces = {("managed-fields", manager, version) for _, manager, version in records.managers(manifest)}
        if applied := records.last_applied(manifest):
            traces.add(("last-applied", "", applied.api_version))
        for source, manager, version in sorted(traces):
            if version != manifest.api_version and manager not in records.CONTROL_PLANE_MANAGERS:
                for hit in bundled_breaking().hits({"apiVersion": version, "kind": manifest.kind}):
                    if any(isinstance(rule, ApiVersion) for rule in hit.behaviour.affects):
                        self._record(hit, manifest, source, manager)

    def _record(self, hit: Hit, manifest: Manifest, source: str, manager: str = "") -> None:
        is_stored = manifest.is_stored or manifest.source == "helm-release"
        ref = ref_of(manifest, manifest.line_of(hit.place))
        self.affected.append(Affected(hit, ref, source, manifest.origin, is_stored, manager))


def ref_of(manifest: Manifest, line: int | None = None) -> ObjectRef:
    """A live object has no file."""
    line = (line or manifest.line) if manifest.file else None
    return msgspec.structs.replace(manifest.ref, file=manifest.file or None, line=line)


def _is_nobodys(manifest: Manifest) -> bool:
    """Kubernetes made it, from something else that is assessed or for itself. Or it has ended."""
    if not manifest.is_stored or records.LAST_APPLIED in mapping(manifest.metadata.get("annotations")):
        return False
    owner = str(controller_of(manifest).get("apiVersion", ""))
    writers = {manager for _, manager, _ in records.managers(manifest)} - {"before-first-apply"}
    is_bootstrapped = "kubernetes.io/bootstrapping" in mapping(manifest.metadata.get("labels"))
    is_own = is_bootstrapped or bool(writers and writers <= records.CONTROL_PLANE_MANAGERS)
    is_own &= manifest.kind not in _ALWAYS_SOMEBODYS
    return is_own or bool(owner and is_built_in(owner.rpartition("/")[0])) or has_ended(manifest)


def _runs(manifest: Manifest) -> bool:
    has_pods = manifest.kind == "Pod" or manifest.kind in POD_TEMPLATES
    return has_pods and not has_ended(manifest) and dig(manifest.body, "spec.replicas") != 0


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
