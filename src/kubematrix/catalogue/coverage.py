"""Holds the behaviours against what real releases tell of their gates, APIs and flags."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from kubematrix.model.affects import ApiVersion, Flags, Gates
from kubematrix.model.behaviours import Behaviour
from kubematrix.model.versions import Version


class Release(NamedTuple):
    version: Version
    gates: Mapping[str, bool]
    """With their defaults."""
    has_all_gates: bool
    """Before 1.26 only the alpha and beta ones can be read, so a deleted gate can't be told from a stable one."""
    kinds: set[str]
    """As in "batch/v1 Job"."""
    flags: set[str]
    """As in "kubelet --config"."""


class Change(NamedTuple):
    kind: Literal["gate flipped", "gate removed", "API removed", "flag removed"]
    name: str


def changes(old: Release, new: Release) -> list[Change]:
    was = (lambda gate: old.gates.get(gate, False)) if old.has_all_gates or not new.has_all_gates else old.gates.get
    flipped = {gate for gate, is_on in new.gates.items() if was(gate) not in (None, is_on)}
    removed = old.gates.keys() - new.gates.keys() if new.has_all_gates else set()
    programs = {flag.split()[0] for flag in new.flags}
    return [
        *(Change("gate flipped", name) for name in sorted(flipped)),
        *(Change("gate removed", name) for name in sorted(removed)),
        *(Change("API removed", name) for name in sorted(old.kinds - new.kinds)),
        *(Change("flag removed", name) for name in sorted(old.flags - new.flags) if name.split()[0] in programs),
    ]


def status_of(
    change: Change, release: Version, rows: Sequence[Behaviour], unobservable: Mapping[str, str]
) -> tuple[Literal["covered", "unobservable", "missing"], str]:
    """With the row that covers it, or the reason why none can."""
    for row in rows:
        if change.kind == "gate flipped":
            covers = change.name == row.timeline.gate or change.name in row.covers
        else:
            # A kubelet's hidden flag looks removed already, some releases before it is.
            is_due = row.timeline.expected(release, {}) == "present" or change.name.startswith("kubelet ")
            covers = is_due and change.name in _removed_by(row)
        if covers:
            return "covered", row.id
    if change.kind == "gate flipped" and change.name in unobservable:
        return "unobservable", unobservable[change.name]
    return "missing", ""


def contradictions(release: Release, rows: Sequence[Behaviour]) -> Iterator[str]:
    has = release.kinds | release.flags | release.gates.keys()
    for row in rows:
        line, stage = row.timeline, row.timeline.stage(release.version)
        is_on = release.gates.get(line.gate or "")
        if is_on is not None and stage != "absent" and is_on != (stage != "alpha"):
            real = "on" if is_on else "off"
            yield f"{row.id} is {stage} on {release.version}, where {line.gate} is {real} by default"
        if line.default and release.version.at_least(line.default) and (left := _removed_by(row) & has):
            yield f"{row.id} names as removed what {release.version} has: {', '.join(sorted(left))}"


def _removed_by(row: Behaviour) -> set[str]:
    names: set[str] = set()
    for rule in row.affects:
        if isinstance(rule, ApiVersion):
            names |= {f"{rule.api_version} {kind}" for kind in rule.kinds}
        elif isinstance(rule, Flags) and rule.value is None:
            names |= {f"{rule.program} --{name}" for name in rule.names}
        elif isinstance(rule, Gates) and rule.value is None:
            names |= set(rule.names)
    return names
