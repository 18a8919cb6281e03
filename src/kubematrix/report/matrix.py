"""Results laid out as rows and columns, for the page and for Markdown."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from kubematrix.model.behaviours import Behaviour
from kubematrix.model.results import Column, Result, Results
from kubematrix.model.verdict import objections
from kubematrix.output.words import counted, listed
from kubematrix.report.baseline import CHANGES, History, Past, change_of
from kubematrix.report.kinds import KINDS, Kind, kind_of
from kubematrix.report.order import in_order
from kubematrix.report.states import (
    BAD,
    CAVEATS,
    GOOD,
    KNOWN,
    MISSING,
    NOT_RUN,
    STATES,
    Caveat,
    State,
    caveats_of,
    state_of,
    worst,
)


@dataclass
class Heading:
    column: Column
    label: str
    """The release, with its back end where there are several."""
    states: Counter[State] = field(default_factory=Counter)

    @property
    def partial(self) -> bool:
        return bool(self.states[NOT_RUN] or self.states[MISSING])

    @property
    def passes(self) -> int:
        return sum(self.states[state] for state in GOOD)

    @property
    def others(self) -> list[tuple[State, int]]:
        return [(state, self.states[state]) for state in STATES if state not in GOOD and self.states[state]]

    @property
    def tally(self) -> str:
        return ", ".join([f"{self.passes} pass", *(f"{count} {state.word}" for state, count in self.others)])


@dataclass
class Cell:
    behaviour: Behaviour
    heading: Heading
    result: Result | None
    state: State
    past: list[Past]
    change: str | None

    @property
    def caveats(self) -> list[Caveat]:
        return caveats_of(self.result)

    @property
    def was(self) -> str:
        """Its last verdict in the baselines, in words."""
        last = next((cell for cell in reversed(self.past) if cell.state != NOT_RUN), None)
        if not last:
            return "not tested"
        return last.state.word + ("" if last.version == self.heading.column.version else f" on {last.version}")


@dataclass
class Row:
    behaviour: Behaviour
    cells: list[Cell]

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.behaviour)

    @property
    def failures(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.state in BAD]

    def worst_by_run(self) -> list[tuple[int, State]]:
        """Its worst state in each earlier run that has it, oldest first."""
        by_run = defaultdict(list)
        for cell in self.cells:
            for past in cell.past:
                by_run[past.run].append(past.state)
        return [(run, worst(states)) for run, states in sorted(by_run.items())]

    @property
    def worst(self) -> State:
        return worst(cell.state for cell in self.cells)


def shard_notes(results: Results) -> list[str]:
    """For a single shard's own report. In a merged one, what is missing is a problem."""
    lines = [line for line in results.missing_shards() if line not in results.problems]
    return [f"This is only a part: {line}. Merge them with kubematrix report." for line in lines]


class Matrix:
    def __init__(self, results: Results, baselines: Sequence[Results] = ()) -> None:
        self.results = results
        self.objections = objections(results)
        self.history = History(results, baselines)
        several = len({column.backend for column in results.columns}) > 1
        self.headings = [
            Heading(column, f"{column.version} {column.backend}" if several else column.version)
            for column in results.sorted_columns()
        ]
        self._results = results.cells()
        self.rows = [
            Row(behaviour, [self._cell(behaviour, heading) for heading in self.headings])
            for behaviour in sorted(in_order(results.behaviours), key=lambda behaviour: behaviour.area)
        ]
        self.cells = [cell for row in self.rows for cell in row.cells]
        self.states = Counter(cell.state for cell in self.cells)

    @property
    def areas(self) -> list[tuple[str, list[Row]]]:
        return [(area, list(rows)) for area, rows in groupby(self.rows, lambda row: row.behaviour.area)]

    @property
    def kinds(self) -> dict[Kind, list[Row]]:
        found = {kind: [row for row in self.rows if row.kind == kind] for kind in KINDS}
        return {kind: rows for kind, rows in found.items() if rows}

    @property
    def failing_rows(self) -> list[Row]:
        """A user's own first, and a verdict before an error."""
        rows = [row for row in self.rows if row.failures]
        return sorted(rows, key=lambda row: (BAD.index(row.worst), KINDS.index(row.kind)))

    @property
    def caveats(self) -> list[Caveat]:
        """Those that a legend must explain."""
        found = {caveat for cell in self.cells for caveat in cell.caveats}
        return [caveat for caveat in CAVEATS if caveat in found]

    @property
    def failures(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.state in BAD]

    @property
    def changes(self) -> dict[str, list[Cell]]:
        found = {change: [cell for cell in self.cells if cell.change == change] for change in CHANGES}
        return {change: cells for change, cells in found.items() if cells}

    @property
    def no_change(self) -> str:
        """What to say when `changes` is empty."""
        return "No cell changed." if any(cell.past for cell in self.cells) else "No cell can be compared."

    @property
    def other_objections(self) -> list[str]:
        """Those that `failures` and `scope` don't already tell."""
        told = tuple(f"{h.column.version}: {h.states[state]} {state.key}" for h in self.headings for state in BAD)
        return [line for line in self.objections if not line.startswith(told) and line != "the run is incomplete"]

    @property
    def answer(self) -> str:
        """Is anything wrong, and where?"""
        failing = [heading.label for heading in self.headings if any(heading.states[state] for state in BAD)]
        if failing:
            where = listed(failing) if len(failing) <= 4 else f"{len(failing)} versions"
            what = " and ".join(
                counted(self.states[state], noun)
                for state, noun in zip(BAD, ("failure", "error"), strict=True)
                if self.states[state]
            )
            return f"{what} on {where}"
        if not self.results.complete:
            return "The run is incomplete"
        return "The run did not pass" if self.objections else "Nothing failed"

    @property
    def scope(self) -> str:
        """What was tested, and how completely."""
        words = [f"{counted(len(self.rows), 'behaviour')} on {counted(len(self.headings), 'version')}."]
        words.append("The run was complete." if self.results.complete else "The run was not complete.")
        if known := self.states[KNOWN]:
            words.append(f"{counted(known, 'cell')} hit a known upstream bug.")
        if gaps := self.states[NOT_RUN] + self.states[MISSING]:
            words.append(f"{counted(gaps, 'cell')} of {len(self.cells)} did not run.")
        if self.results.strict and (known or gaps or self.results.unavailable):
            words.append("With --k8s-strict, anything but a pass fails the run.")
        return " ".join(words)

    @property
    def remarks(self) -> list[str]:
        """What the reader should know, though it is no objection."""
        results, history = self.results, self.history
        lines = [f"{entry.requested} was skipped: {entry.reason}" for entry in results.unavailable] + results.notes
        lines += shard_notes(results)
        if history.runs and (unknown := [h.label for h in self.headings if not history.knows(h.column)]):
            lines.append(f"No earlier run has {listed(unknown)} with the same back end and settings.")
        if history.dropped_columns:
            lines.append(f"The last run also tested {listed([column.version for column in history.dropped_columns])}.")
        if dropped := history.dropped_rows:
            names = listed(dropped) if len(dropped) <= 5 else counted(len(dropped), "other behaviour")
            lines.append(f"The last run also tested {names}.")
        return lines

    def _cell(self, behaviour: Behaviour, heading: Heading) -> Cell:
        column = heading.column
        result = self._results.get((behaviour.id, column.version, column.backend))
        state = state_of(result, behaviour.timeline, column)
        heading.states[state] += 1
        past = self.history.of(behaviour.id, behaviour.timeline, column)
        change = change_of(past, column.version, state) if self.history.knows(column) else None
        return Cell(behaviour, heading, result, state, past, change)
