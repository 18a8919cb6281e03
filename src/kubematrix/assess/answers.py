"""What the route's real servers said, held against what the first release says of the same objects."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from kubematrix.assess.inventory import ref_of
from kubematrix.assess.results import Finding, NotChecked, Severity
from kubematrix.assess.route import Route
from kubematrix.assess.topics import API, Candidate, api_topic
from kubematrix.catalogue.breaking import Breaking
from kubematrix.check import results as check
from kubematrix.check.entries import Judged, identities
from kubematrix.check.harms import with_remedy
from kubematrix.check.offspring import POD_TEMPLATES
from kubematrix.check.remedies import REMOVAL, remedy_of
from kubematrix.check.replies import UNKNOWN_FIELD
from kubematrix.client.discovery import is_built_in
from kubematrix.manifests import Manifest, records
from kubematrix.model.behaviours import Behaviour
from kubematrix.model.versions import Version
from kubematrix.output.words import counted

_OF_A_RELEASE = (
    "Before that release, upgrade it to a chart that uses a served API. "
    "Afterwards `helm upgrade` fails even to a mended chart, until the plugin mapkubeapis has edited its record."
)


@dataclass
class _Trouble:
    manifest: Manifest
    fault: check.Finding
    versions: list[Version] = field(default_factory=list)
    was_there: bool = False


def from_answers(
    route: Route, before: Judged | None, along: list[Judged], breaking: Breaking
) -> Iterator[Candidate | NotChecked]:
    troubles: dict[object, _Trouble] = {}
    for judged in along:
        for key, manifest, fault in _faults(judged):
            troubles.setdefault(key, _Trouble(manifest, fault)).versions.append(judged.version)
    for key, _, _ in _faults(before) if before else ():
        if key in troubles:
            troubles[key].was_there = True
    unknown: Counter[tuple[str, str]] = Counter()
    for trouble in troubles.values():
        hits = breaking.hits(trouble.manifest.body)
        arrived = [hit for hit in hits if hit.behaviour.timeline.has_arrived(trouble.versions[0], route.gates)]
        own_advice, trouble.fault = trouble.fault.remedy, with_remedy(trouble.fault, arrived)
        behaviour = breaking.by_id.get(trouble.fault.behaviour or "")
        if behaviour and not before:
            trouble.was_there = route.has_already(behaviour)
        if trouble.was_there and along[-1].version not in trouble.versions:
            continue  # the upgrade mends it
        if _is_beyond_our_servers(trouble, has_successor=bool(own_advice)):
            unknown[trouble.manifest.kind, trouble.fault.message] += trouble.manifest.source != "last-applied"
        elif severity := _severity(trouble, has_successor=bool(own_advice)):
            yield _candidate(trouble, severity, behaviour, route)
    for (kind, why), count in (+unknown).items():
        yield NotChecked(f"{counted(count, 'object')} of the kind {kind}", why)


def _is_beyond_our_servers(trouble: _Trouble, *, has_successor: bool) -> bool:
    """They lack its CRD, or an API that its cluster has switched on."""
    manifest, fault = trouble.manifest, trouble.fault
    is_unexplained = fault.verdict == "not-served" and trouble.was_there and not (has_successor or fault.behaviour)
    return fault.about == "crd" or (is_unexplained and manifest.is_stored)


def _faults(judged: Judged) -> Iterator[tuple[object, Manifest, check.Finding]]:
    for identity, manifest in identities(judged):
        for fault in judged.findings[manifest]:
            # A field that no version knows is dropped up to 1.24, and refused from 1.25.
            is_pruned = fault.verdict == "dropped" and not is_built_in(manifest.group)
            verdict = UNKNOWN_FIELD if is_pruned or fault.message.startswith(UNKNOWN_FIELD) else fault.verdict
            # Wording drifts between releases.
            yield (identity, verdict, fault.about, fault.field or fault.message[:30]), manifest, fault


def _severity(trouble: _Trouble, *, has_successor: bool) -> Severity | None:
    manifest, fault = trouble.manifest, trouble.fault
    is_in_a_cluster = manifest.is_stored or manifest.source != "manifest"
    if fault.about in ("last-applied", "managed-fields"):
        return "note" if trouble.was_there and fault.about == "managed-fields" else "warning"
    if fault.verdict == "not-served":
        if manifest.source == "last-applied":
            return None  # its trace says so
        return "warning" if manifest.is_stored and has_successor else "blocker"
    if fault.verdict == "warned":
        if fault.field == "apiVersion":
            return None if manifest.is_stored else "warning"
        return "note" if trouble.was_there else "warning"
    if fault.about in ("pods", "claims"):  # a live cluster may exempt what ours refuses
        return "warning" if trouble.was_there and is_in_a_cluster else "blocker"
    if is_in_a_cluster:  # it is there, so a refusal by the first release shows only that our server is set up otherwise
        if trouble.was_there:
            return None
        return "blocker" if _refuses_its_pods(trouble) else "warning"
    return "warning" if fault.verdict == "dropped" else "blocker"


def _refuses_its_pods(trouble: _Trouble) -> bool:
    """A stored workload is never validated again, but each pod that is made from its template is."""
    template, fault = POD_TEMPLATES.get(trouble.manifest.kind), trouble.fault
    if not template or fault.verdict != "rejected" or fault.message.startswith(UNKNOWN_FIELD):
        return False
    return (fault.field or "").startswith(".".join((*template, "spec")))


def _candidate(trouble: _Trouble, severity: Severity, behaviour: Behaviour | None, route: Route) -> Candidate:
    manifest, fault = trouble.manifest, trouble.fault
    release = str(trouble.versions[0].line)
    if behaviour and (arrival := route.arrival(behaviour)) and not arrival.server:
        release = arrival.minor
    message, remedy = fault.message if fault.field == "apiVersion" else str(fault), fault.remedy
    if fault.verdict == "rejected" and severity == "warning" and fault.about == "object":
        message = f"{message.rstrip('.')}. The stored object stays, but can't be created again."
    elif manifest.is_stored and fault.about == "object" and _refuses_its_pods(trouble):
        message = f"{message.rstrip('.')}. The stored object stays, but its new pods are refused."
    if fault.verdict == "not-served" and manifest.source == "helm-release":
        remedy = f"{remedy or ''} {_OF_A_RELEASE}".strip()
    topic = fault.behaviour or f"{fault.about} {fault.field or fault.message}"
    if fault.about == "managed-fields":
        managers = {f"metadata.managedFields[{index}]": name for index, name, _ in records.managers(manifest)}
        topic, message = api_topic(managers[fault.field or ""]), fault.message
    elif fault.about == "last-applied" or fault.field == "apiVersion":
        topic, message = API, fault.message
    removal = REMOVAL.search(fault.message) if fault.field == "apiVersion" else None
    finding = Finding(
        severity=severity,
        release=None if trouble.was_there else release,
        source=fault.source_in(manifest),
        behaviour=fault.behaviour,
        object=ref_of(manifest, fault.line),
        message=message,
        remedy=remedy or remedy_of(fault),
        breaks_in=removal[1] if removal and not route.stops[-1].version.at_least(removal[1]) else None,
        origin=manifest.origin or None,
        gate=fault.gate,
        links=behaviour.links if behaviour else (),
    )
    return Candidate(topic, finding, is_minor=fault.verdict == "warned" and fault.about == "object")
