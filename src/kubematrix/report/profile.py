"""Which subjects of upstream's conformance suite a run of the core profile covered."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Literal

from kubematrix.files import data_file
from kubematrix.model.results import Column, Result, Results

NOT_CERTIFICATION = (
    "This is not the CNCF's certification of conformance, which takes upstream's own suite. "
    "A behaviour covers the subject of upstream's tests, and not each of their assertions."
)
State = Literal["passed", "failed", "run in part", "not run", "not in this release"]
STATES: tuple[State, ...] = ("passed", "failed", "run in part", "not run", "not in this release")


@dataclass(frozen=True)
class Subject:
    name: str
    state: State
    behaviours: tuple[str, ...]
    upstream_tests: int


@dataclass(frozen=True)
class Profile:
    """The core profile in one column."""

    column: Column
    subjects: tuple[Subject, ...]

    def __str__(self) -> str:
        counts = Counter(subject.state for subject in self.subjects)
        tally = ", ".join(f"{counts[state]} {state}" for state in STATES if counts[state])
        where = f"{self.column.version} on {self.column.backend}"
        return f"{where}: of the {len(self.subjects)} subjects of upstream's conformance suite, {tally}"

    def named(self, state: State) -> list[str]:
        return [subject.name for subject in self.subjects if subject.state == state]


@cache
def upstream_subjects() -> dict[str, dict[str, int]]:
    """By subject, then by behaviour: the number of upstream's tests."""
    return tomllib.loads(data_file("conformance.toml").read_text(encoding="utf-8"))


def profiles(results: Results) -> list[Profile]:
    """One for each column that has a cell of the core profile's own."""
    cells, found = results.cells(), []
    for column in results.sorted_columns():
        own = {id: cell for (id, *place), cell in cells.items() if place == [column.version, column.backend]}
        if any(id.startswith("core/") for id in own):
            subjects = (
                Subject(name, _state([own.get(id) for id in tests]), tuple(tests), sum(tests.values()))
                for name, tests in upstream_subjects().items()
            )
            found.append(Profile(column, tuple(subjects)))
    return found


def _state(cells: list[Result | None]) -> State:
    """A known failure is still a failure of its subject, and an error leaves it untested."""
    if any(cell and cell.outcome in ("fail", "known") for cell in cells):
        return "failed"
    due = [bool(cell and cell.outcome == "pass") for cell in cells if not cell or cell.expected == "present"]
    if not due:
        return "not in this release"
    return "passed" if all(due) else "run in part" if any(due) else "not run"
