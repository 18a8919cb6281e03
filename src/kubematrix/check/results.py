"""What a check found. Every view is made from this, and `--json` prints it as it is."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

import msgspec

from kubematrix.manifests import Manifest, Remark
from kubematrix.model.objects import ObjectRef
from kubematrix.output.words import counted

Verdict = Literal["accepted", "warned", "dropped", "rejected", "not-served"]
VERDICTS: tuple[Verdict, ...] = ("accepted", "warned", "dropped", "rejected", "not-served")
"""From the best to the worst."""
FAILING = frozenset(VERDICTS[2:])


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    verdict: Verdict
    line: int
    field: str | None
    message: str
    remedy: str | None = None
    gate: str | None = None
    behaviour: str | None = None
    about: Literal["object", "pods", "claims", "update", "last-applied", "managed-fields", "crd"] = "object"
    """What was tried, or looked at. "crd" is a kind that neither Kubernetes nor the input defines."""

    def source_in(self, manifest: Manifest) -> str:
        return self.about if self.about in ("last-applied", "managed-fields") else manifest.source

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class Entry(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One object on one version."""

    index: int
    """The object's place in the input. It is the same on every version."""
    file: str
    line: int
    api_version: str
    kind: str
    namespace: str | None
    name: str
    version: str
    verdict: Verdict
    details: list[Finding]
    origin: str = ""
    """The chart, kustomization or Helm release that it is part of."""

    @property
    def title(self) -> str:
        return self.ref.title

    @property
    def ref(self) -> ObjectRef:
        return msgspec.convert(self, ObjectRef, from_attributes=True)


class Row(msgspec.Struct):
    """One object on all versions."""

    first: Entry
    cells: dict[str, Entry]

    @property
    def verdict(self) -> Verdict:
        return worst(entry.verdict for entry in self.cells.values())

    def findings(self) -> dict[Finding, list[str]]:
        """Each finding once, with the versions that gave it."""
        versions: dict[Finding, list[str]] = {}
        for entry in self.cells.values():
            for finding in entry.details:
                versions.setdefault(finding, []).append(entry.version)
        return dict(sorted(versions.items(), key=lambda item: item[0].line))


class Ignored(msgspec.Struct):
    object: ObjectRef
    version: str
    finding: Finding
    reason: str


class Checked(msgspec.Struct, kw_only=True):
    format: int = 1
    versions: list[str] = []
    objects: list[Entry] = []
    unreadable: list[Remark] = []
    skipped: list[Remark] = []
    unread: list[str] = []
    """The skipped files that seem to hold objects."""
    errors: list[str] = []
    """Why a version or an object got no verdict."""
    notes: list[str] = []
    fail_on: Literal["blocker", "warning"] = "blocker"
    ignored: list[Ignored] = []
    stale_ignores: list[str] = []

    @property
    def failing(self) -> frozenset[Verdict]:
        return FAILING.union(VERDICTS[1:]) if self.fail_on == "warning" else FAILING

    @property
    def status(self) -> int:
        if self.unreadable or self.errors or not self.objects:
            return 2
        is_partial = self.fail_on == "warning" and bool(self.unread)
        return int(is_partial or any(entry.verdict in self.failing for entry in self.objects))

    def rows(self) -> list[Row]:
        rows: dict[int, Row] = {}
        for entry in self.objects:
            rows.setdefault(entry.index, Row(entry, {})).cells[entry.version] = entry
        return list(rows.values())

    def problems(self) -> list[str]:
        return [*map(str, self.unreadable), *self.errors]

    def tally(self, version: str) -> str:
        counts = Counter(entry.verdict for entry in self.objects if entry.version == version)
        return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict]) or "no verdicts"

    def headline(self) -> str:
        rows = self.rows()
        failing = {entry.version for entry in self.objects if entry.verdict in FAILING}
        faults = []
        if failing:
            count = sum(row.verdict in FAILING for row in rows)
            where = ", ".join(version for version in self.versions if version in failing)
            faults.append(f"{count} of {counted(len(rows), 'object')} would not work as written on {where}")
        if self.unreadable:
            faults.append(f"{counted(len({remark.file for remark in self.unreadable}), 'file')} could not be read")
        if self.errors or not rows:
            faults.append("the check is incomplete" if rows else "nothing was checked")
        warned = sum(row.verdict == "warned" for row in rows)
        if warned and self.fail_on == "warning":
            faults.append(f"{counted(warned, 'object')} with warnings")
        if self.unread and self.fail_on == "warning":
            faults.append(f"{counted(len(self.unread), 'file')} with objects skipped")
        if faults:
            return f"NOT OK: {'; '.join(faults)}"
        word = "PARTLY CHECKED" if self.unread else "OK"
        answer = f"{word}: {counted(len(rows), 'object')} accepted on {', '.join(self.versions)}"
        answer += f", {warned} with warnings" if warned else ""
        answer += f"; {counted(len(self.ignored), 'finding')} ignored" if self.ignored else ""
        return answer + (f"; {counted(len(self.skipped), 'path')} skipped, not checked" if self.skipped else "")


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=VERDICTS.index, default=VERDICTS[0])
