"""What a check found. Every view is made from this, and `--json` prints it as it is."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

import msgspec

from kubematrix.manifests import Remark
from kubematrix.model.objects import ObjectRef
from kubematrix.output.words import counted

Verdict = Literal["accepted", "warned", "dropped", "rejected", "not-served"]
VERDICTS: tuple[Verdict, ...] = ("accepted", "warned", "dropped", "rejected", "not-served")
"""From the best to the worst."""
FAILING = frozenset(VERDICTS[2:])


class Finding(msgspec.Struct, frozen=True):
    verdict: Verdict
    line: int
    field: str | None
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class Entry(msgspec.Struct, kw_only=True):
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


class Checked(msgspec.Struct, kw_only=True):
    format: int = 1
    versions: list[str] = []
    objects: list[Entry] = []
    unreadable: list[Remark] = []
    skipped: list[Remark] = []
    errors: list[str] = []
    """Why a version or an object got no verdict."""
    notes: list[str] = []

    @property
    def status(self) -> int:
        if self.unreadable or self.errors or not self.objects:
            return 2
        return int(any(entry.verdict in FAILING for entry in self.objects))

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
        if faults:
            return f"NOT OK: {'; '.join(faults)}"
        warned = sum(row.verdict == "warned" for row in rows)
        answer = f"OK: {counted(len(rows), 'object')} accepted on {', '.join(self.versions)}"
        return f"{answer}, {warned} with warnings" if warned else answer


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=VERDICTS.index, default=VERDICTS[0])
