"""Turns each server's findings into the entries of a check's result."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from kubematrix.check.harms import Harms
from kubematrix.check.ignores import Ignores
from kubematrix.check.results import Checked, Entry, Finding, Ignored, worst
from kubematrix.manifests import Manifest
from kubematrix.model.versions import Version
from kubematrix.rendering.helm import CHART


class Judged(msgspec.Struct):
    """What one server said."""

    version: Version
    findings: dict[Manifest, list[Finding]] = {}
    """In the order of the input, and then the charts' objects."""
    errors: list[str] = []
    notes: list[str] = []


def identities(judged: Judged) -> Iterator[tuple[object, Manifest]]:
    """What stands for each object on every version. A chart's objects are made anew for each."""
    seen: Counter[object] = Counter()
    for manifest in judged.findings:
        key = manifest.origin, manifest.file, manifest.ref.title
        seen[key] += 1
        yield (key, seen[key]) if manifest.origin.startswith(CHART) else manifest, manifest


class Entries:
    def __init__(self, manifests: list[Manifest], harms: Harms | None = None, ignores: Ignores | None = None) -> None:
        self._indexes: dict[object, int] = {manifest: index for index, manifest in enumerate(manifests)}
        self._harms, self._ignores = harms, ignores or Ignores([])

    def add(self, judged: Judged, checked: Checked) -> None:
        for identity, manifest in identities(judged):
            found = judged.findings[manifest]
            findings = self._harms.add_to(found, manifest, judged.version) if self._harms else found
            kept = [fault for fault in findings if not self._is_ignored(manifest, fault, judged.version, checked)]
            checked.objects.append(
                Entry(
                    index=self._indexes.setdefault(identity, len(self._indexes)),
                    **msgspec.structs.asdict(manifest.ref),
                    version=str(judged.version),
                    verdict=worst(fault.verdict for fault in kept),
                    details=kept,
                    origin=manifest.origin,
                )
            )
        checked.objects.sort(key=lambda entry: entry.index)
        checked.errors += judged.errors
        checked.notes += [note for note in judged.notes if note not in checked.notes]

    def _is_ignored(self, manifest: Manifest, fault: Finding, version: Version, checked: Checked) -> bool:
        if reason := self._ignores.reason_for(manifest.ref, fault.behaviour, fault.source_in(manifest), str(fault)):
            checked.ignored.append(Ignored(manifest.ref, str(version), fault, reason))
        return bool(reason)
