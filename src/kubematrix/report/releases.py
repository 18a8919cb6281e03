"""The rows that change from one column to another, sorted by what that means for users."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from kubematrix.model.behaviours import Behaviour, Side
from kubematrix.model.changes import Sighting, retires_gates, shift_between, summary
from kubematrix.model.coverage import Figure
from kubematrix.model.versions import Version
from kubematrix.report.matrix import Cell, Heading, Matrix, Row
from kubematrix.report.states import BAD, KNOWN


class Effect(NamedTuple):
    key: str
    title: str
    tone: str
    meaning: str


FAILS = Effect("fails", "Begins to fail", "bad", "A bug or a failure that the other release doesn't have.")
GOES = Effect("goes", "Goes", "warn", "An API, a flag or a feature is taken away.")
DIFFERS = Effect("differs", "Works differently", "warn", "A new default or a stricter rule.")
GATES = Effect("gates", "Retired gates", "quiet", "This breaks only those who still set one of these feature gates.")
ARRIVES = Effect("arrives", "Arrives", "good", "It is on by default, and breaks nothing.")
FIXED = Effect("fixed", "No longer fails", "good", "The other release has a bug or a failure here.")
LIFTED = Effect("lifted", "No longer applies", "info", "A removal or a stricter rule of the other release.")
UNSEEN = Effect("unseen", "Not compared", "quiet", "One of the two has no verdict.")
SAME = Effect("same", "The same on both", "quiet", "")
BREAKING = (FAILS, GOES, DIFFERS)
CHANGED = (*BREAKING, GATES, ARRIVES, FIXED, LIFTED)
EFFECTS = (*CHANGED, UNSEEN, SAME)

_NO_RESULT = Sighting("not-run", None)


def effects_in(row: Row) -> tuple[tuple[Effect, ...], ...]:
    """From each column to each."""
    return _table(tuple(map(_sighting, row.cells)), _traits(row.behaviour))


def can_break(row: Row) -> bool:
    """It is declared to, or it was seen to from an older column to a newer one."""
    seen = any(effect in BREAKING for first, line in enumerate(effects_in(row)) for effect in line[first:])
    return seen or (row.behaviour.breaking and not retires_gates(row.behaviour.id))


class Entry(NamedTuple):
    row: Row
    before: Cell | None
    after: Cell


@dataclass
class Release:
    """A column, against the next older one on its back end."""

    heading: Heading
    previous: Heading | None
    since: Version
    """The previous column's release, or else the minor before."""
    seen: dict[Effect, list[Entry]]
    declared: dict[Effect, list[Entry]]
    """Changes that only the timelines tell, as a side has no verdict."""
    red: list[Entry]
    bugs: list[Entry]
    coverage: list[Figure]

    @property
    def answer(self) -> str:
        return _summary(self.seen if self.previous else self.declared)

    @property
    def declared_answer(self) -> str:
        return _summary(self.declared)

    @property
    def other_red(self) -> list[Entry]:
        """The failures and errors that are no change."""
        new = {entry.row.behaviour.id for entry in self.seen.get(FAILS, [])}
        return [entry for entry in self.red if entry.row.behaviour.id not in new]

    @property
    def breaking(self) -> list[Entry]:
        return [entry for effect in BREAKING for entry in self.seen.get(effect, [])]


def releases(matrix: Matrix) -> list[Release]:
    return [_release(matrix, index) for index in range(len(matrix.headings))]


def _release(matrix: Matrix, index: int) -> Release:
    heading = matrix.headings[index]
    column, version = heading.column, Version.parse(heading.column.version)
    older = next((n for n in reversed(range(index)) if matrix.headings[n].column.backend == column.backend), None)
    previous = None if older is None else matrix.headings[older]
    since = Version.parse(previous.column.version) if previous else Version(version.major, max(version.minor - 1, 0))
    seen, declared, entries = defaultdict(list), defaultdict(list), []
    for row in matrix.rows:
        entry = Entry(row, None if older is None else row.cells[older], row.cells[index])
        entries.append(entry)
        effect = _effect(_sighting(entry.before), _sighting(entry.after), _traits(row.behaviour))
        seen[effect].append(entry)
        if effect == UNSEEN:
            line = row.behaviour.timeline
            was = line.expected(since, (previous or heading).column.gates)
            declared[_declared_effect(row.behaviour, was, line.expected(version, column.gates))].append(entry)
    return Release(
        heading,
        previous,
        since,
        seen={effect: seen[effect] for effect in CHANGED if seen[effect]},
        declared={effect: declared[effect] for effect in CHANGED if declared[effect]},
        red=[entry for entry in entries if entry.after.state in BAD],
        bugs=[entry for entry in entries if entry.after.state == KNOWN],
        coverage=[one for one in matrix.results.coverage if since.line < Version.parse(one.after) <= version.line],
    )


class _Traits(NamedTuple):
    """All that an effect depends on, besides the two cells."""

    arrival_breaks: bool
    is_removal: bool
    retires_gates: bool


def _traits(behaviour: Behaviour) -> _Traits:
    is_removal = bool(behaviour.timeline.introduced) or "-removed" in behaviour.id
    return _Traits(behaviour.breaking, is_removal, retires_gates(behaviour.id))


def _sighting(cell: Cell | None) -> Sighting:
    return Sighting(cell.result.outcome, cell.result.observed) if cell and cell.result else _NO_RESULT


@cache
def _table(sightings: tuple[Sighting, ...], traits: _Traits) -> tuple[tuple[Effect, ...], ...]:
    return tuple(tuple(_effect(old, new, traits) for new in sightings) for old in sightings)


def _declared_effect(behaviour: Behaviour, was: Side, now: Side) -> Effect:
    return _effect(Sighting("pass", was), Sighting("pass", now), _traits(behaviour))


def _effect(old: Sighting, new: Sighting, traits: _Traits) -> Effect:
    if not (old.is_verdict and new.is_verdict):
        return UNSEEN
    shift = shift_between(old, new, arrival_breaks=traits.arrival_breaks)
    if shift is None:
        return SAME
    if not shift.breaking:
        return FIXED if old.outcome != "pass" else ARRIVES if shift.kind == "added" else LIFTED
    if traits.retires_gates:
        return GATES
    if new.outcome != "pass":
        return FAILS
    return GOES if traits.is_removal or not traits.arrival_breaks else DIFFERS


def _summary(entries: dict[Effect, list[Entry]]) -> str:
    breaking = sum(len(entries.get(effect, [])) for effect in BREAKING)
    return summary(sum(map(len, entries.values())), breaking, len(entries.get(GATES, [])))
