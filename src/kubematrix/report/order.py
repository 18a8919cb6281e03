"""The order of rows: by id, and a test's cases in the order of its parameters, which the results keep."""

from collections import defaultdict
from collections.abc import Iterable

from kubematrix.model.behaviours import Behaviour


def in_order(rows: Iterable[Behaviour]) -> list[Behaviour]:
    return sorted(rows, key=lambda row: _test_of(row.id))


def merged_order(runs: Iterable[list[Behaviour]]) -> list[str]:
    """The ids. Where no run has all of a test's cases, as among shards, those go by their text."""
    cases: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for number, rows in enumerate(runs):
        for row in rows:
            cases[_test_of(row.id)][number].append(row.id)
    ids: list[str] = []
    for _, by_run in sorted(cases.items()):
        every = {id for own in by_run.values() for id in own}
        ids += next((dict.fromkeys(own) for own in reversed(by_run.values()) if set(own) == every), sorted(every))
    return ids


def _test_of(id: str) -> str:
    return id.partition("[")[0]
