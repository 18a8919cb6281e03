"""Compares a run with earlier ones: what is newly failing, fixed or flaky."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from kubematrix.model.behaviours import Timeline
from kubematrix.model.results import Column, Results
from kubematrix.model.versions import Version
from kubematrix.report.merge import start_time
from kubematrix.report.states import BAD, GOOD, KNOWN, MISSING, NOT_RUN, PRESENT, State, state_of

CHANGES = ("newly failing", "flaky", "fixed", "changed", "no longer run")


class Past(NamedTuple):
    """A cell in an earlier run."""

    run: int
    """An index into `History.runs`."""
    version: str
    state: State


class History:
    def __init__(self, results: Results, baselines: Sequence[Results]) -> None:
        self.runs = sorted(baselines, key=start_time)
        self._cells = [run.cells() for run in self.runs]
        self._counterparts = {
            (column.version, column.backend): [_counterpart(column, run) for run in self.runs]
            for column in results.columns
        }
        newest = self.runs[-1].sorted_columns() if self.runs else []
        lines = {_line(column) for column in results.columns}
        self.dropped_columns = [column for column in newest if _line(column) not in lines]
        """Those of the newest baseline whose minor this run did not test."""
        rows = {row.id for row in results.behaviours}
        self.dropped_rows = [row.id for row in self.runs[-1].behaviours if row.id not in rows] if self.runs else []

    def knows(self, column: Column) -> bool:
        return any(self._counterparts[column.version, column.backend])

    def of(self, behaviour: str, timeline: Timeline, column: Column) -> list[Past]:
        """Oldest first."""
        return [
            Past(run, old.version, state_of(result, timeline, old))
            for run, old in enumerate(self._counterparts[column.version, column.backend])
            if old and (result := self._cells[run].get((behaviour, old.version, old.backend)))
        ]


def change_of(past: Sequence[Past], version: str, now: State) -> str | None:
    """One of CHANGES, or None."""
    verdicts = [cell for cell in past if cell.state != NOT_RUN]
    if now in (NOT_RUN, MISSING):
        return "no longer run" if past and past[-1].state != NOT_RUN else None
    if not verdicts:
        return "newly failing" if now in BAD else None
    # Only on one release is a return to an earlier outcome a flake. Across patches it is a regression and its fix.
    passes = [*(cell.state in GOOD for cell in verdicts if cell.version == version), now in GOOD]
    if sum(before != after for before, after in pairwise(passes)) >= 2:
        return "flaky"
    before = verdicts[-1].state
    if now in BAD and before not in BAD:
        return "newly failing"
    if now in GOOD and before in GOOD:
        return "changed" if (now == PRESENT) != (before == PRESENT) else None
    if now in GOOD:
        return "fixed"
    return "changed" if now != before and KNOWN in (now, before) else None


def _line(column: Column) -> tuple[Version, str]:
    return Version.parse(column.version).line, column.backend


def _counterpart(column: Column, run: Results) -> Column | None:
    """The same release with the same settings, or else the newest patch of its minor."""
    alike = [
        old
        for old in run.sorted_columns()
        if (_line(old), old.gates, old.flags) == (_line(column), column.gates, column.flags)
        and _node_line(old) == _node_line(column)
    ]
    return next((old for old in alike if old.version == column.version), alike[-1] if alike else None)


def _node_line(column: Column) -> list[str]:
    return (column.node_version or "").split(".")[:2]
