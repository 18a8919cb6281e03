"""What the red cells of a column have in common, so that one broken part doesn't read as many faults."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from kubematrix.model.behaviours import Behaviour
from kubematrix.model.needs import NEEDS, USES, nodes_for
from kubematrix.model.results import Column, Results

_TELLING = frozenset({"controllers", "multi-node", "binaries"})
"""The needs that name a part which can be broken, and not a permission or a kind of host."""
_FEWEST = 2
_LEAST_SHARE = 0.5
"""Of the behaviours that need a part. Where most of them pass, the part works, and the failures' cause is another."""


@dataclass(frozen=True)
class Cause:
    column: Column
    part: str
    """In words, as "DNS"."""
    behaviours: tuple[str, ...]
    """The red ones that need it, and that no likelier cause explains."""
    red: int
    """All that are red in the column."""
    passed: int
    """Those that need it, and passed."""

    def __str__(self) -> str:
        count = len(self.behaviours)
        who = f"all {count}" if count == self.red else f"{count} of the {self.red}"
        others = f"{self.passed} that need it passed" if self.passed else "none that needs it passed"
        return f"{self.column.version} on {self.column.backend}: {who} that did not pass need {self.part} ({others})"


def common_causes(results: Results) -> list[Cause]:
    return [cause for column in results.sorted_columns() for cause in _causes_in(results, column)]


def _causes_in(results: Results, column: Column) -> Iterator[Cause]:
    rows = {row.id: row for row in results.behaviours}
    red: set[str] = set()
    red_by_part: dict[str, set[str]] = defaultdict(set)
    passed: dict[str, int] = defaultdict(int)
    for cell in results.results:
        if (cell.version, cell.backend) != (column.version, column.backend):
            continue
        is_red = cell.outcome in ("fail", "error")
        if is_red:
            red.add(cell.behaviour)
        for part in _parts_of(rows[cell.behaviour]) if cell.behaviour in rows else ():
            if is_red:
                red_by_part[part].add(cell.behaviour)
            passed[part] += (cell.outcome, cell.observed) == ("pass", "present")  # an absence may not get that far

    share = {part: len(ids) / (len(ids) + passed[part]) for part, ids in red_by_part.items()}
    suspects, unexplained = sorted(part for part in share if share[part] >= _LEAST_SHARE), set(red)
    while suspects:
        part = max(suspects, key=lambda part: len(red_by_part[part] & unexplained) * share[part])
        suspects.remove(part)
        if len(explained := red_by_part[part] & unexplained) >= _FEWEST:
            yield Cause(column, part, tuple(sorted(explained)), len(red), passed[part])
            unexplained -= explained


def _parts_of(row: Behaviour) -> set[str]:
    """Stored results may name parts of a later release."""
    parts = {USES.get(name, name) for name in row.uses} | {NEEDS[need] for need in row.needs if need in _TELLING}
    return parts | ({NEEDS["node"]} if nodes_for(row.needs) else set())
