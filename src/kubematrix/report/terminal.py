"""The matrix as text."""

import io
from collections import defaultdict
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from kubematrix.model.results import OUTCOMES, Column, Outcome, Result, Results
from kubematrix.model.verdict import objections
from kubematrix.output.words import one_line as one_line  # its home in 0.1.0
from kubematrix.output.words import printable
from kubematrix.report.causes import common_causes
from kubematrix.report.matrix import Matrix, shard_notes
from kubematrix.report.order import in_order
from kubematrix.report.profile import NOT_CERTIFICATION, profiles
from kubematrix.report.states import CAVEATS, caveats_of

STYLES: dict[Outcome, str] = {
    "pass": "green",
    "fail": "bold red",
    "known": "yellow",
    "not-run": "dim",
    "error": "bold magenta",
}
_COLUMN_WIDTH = 11


def cell_text(result: Result | None) -> str:
    if result is None:
        return "-"
    if result.outcome == "pass":
        return result.observed or "pass"
    return result.outcome.upper() if result.outcome in ("fail", "error") else result.outcome


def render(results: Results, *, width: int = 100, colour: bool = False, baselines: Sequence[Results] = ()) -> str:
    output = io.StringIO()
    row_width = max((len(row.id) for row in results.behaviours), default=0)
    console = Console(
        file=output, width=10_000, force_terminal=colour, no_color=not colour, markup=False, highlight=False
    )
    columns = results.sorted_columns()
    # A log is read in a wide window, whatever width it reports, so a table is never cut below 12 columns.
    fitting = max((width - row_width) // _COLUMN_WIDTH, 6 if colour else 12)
    for first in range(0, len(columns) if results.behaviours else 0, fitting):
        console.print(_table(results, columns[first : first + fitting]))
        console.line()
    for line in (*_remarks(results), *_core_profile(results), *_changes(results, baselines)):
        console.print(printable(line))
    for column in columns:
        counts = results.counts(column)
        tally = ", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES if counts[outcome]) or "nothing ran"
        partial = " (partial)" if counts["not-run"] or 0 < counts.total() < len(results.behaviours) else ""
        nodes = f", with nodes of {column.node_version}" if column.node_version else ""
        console.print(printable(f"{column.version} on {column.backend}{nodes}: {tally}{partial}"))
    for cause in common_causes(results):
        console.print(printable(f"in common, {cause}"))
    if reasons := objections(results):
        console.print(printable(f"NOT OK: {'; '.join(reasons)}"), style="bold red")
    else:
        console.print("OK: nothing failed", style="bold green")
    return "".join(f"{line.rstrip()}\n" for line in output.getvalue().splitlines())


def _table(results: Results, columns: list[Column]) -> Table:
    cells = results.cells()
    several_backends = len({column.backend for column in results.columns}) > 1
    table = Table("behaviour", box=None, pad_edge=False)
    for column in columns:
        table.add_column(Text(printable(f"{column.version}\n{column.backend}" if several_backends else column.version)))
    for row in in_order(results.behaviours):
        found = [cells.get((row.id, column.version, column.backend)) for column in columns]
        table.add_row(Text(printable(row.id)), *(Text(cell_text(cell) + _marks(cell), _style(cell)) for cell in found))
    return table


def _marks(result: Result | None) -> str:
    return "".join(caveat.symbol for caveat in caveats_of(result))


def _style(result: Result | None) -> str:
    if result is None:
        return "dim"
    return "cyan" if (result.outcome, result.observed) == ("pass", "absent") else STYLES[result.outcome]


def _remarks(results: Results) -> list[str]:
    found = {caveat for result in results.results for caveat in caveats_of(result)}
    lines = [f"{caveat.symbol} {caveat.word}: {caveat.meaning}" for caveat in CAVEATS if caveat in found]
    lines += list(dict.fromkeys(cluster.error for cluster in results.clusters if cluster.error))
    not_run = defaultdict(set)
    for result in results.results:
        if result.outcome == "not-run":
            not_run[result.reason].add(result.behaviour)
    for reason, ids in not_run.items():
        lines.append(f"not-run: {next(iter(ids)) if len(ids) == 1 else f'each of {len(ids)} behaviours'} {reason}")
    lines += [f"skipped: {skipped.reason}" for skipped in results.unavailable]
    return lines + [f"note: {note}" for note in (*results.notes, *shard_notes(results))]


def _core_profile(results: Results) -> list[str]:
    lines = []
    for profile in profiles(results):
        lines.append(f"core profile, {profile}")
        lines += [f"  failed: {'; '.join(failed)}"] if (failed := profile.named("failed")) else []
    return [*lines, NOT_CERTIFICATION] if lines else []


def _changes(results: Results, baselines: Sequence[Results]) -> list[str]:
    return [
        f"{change}: {cell.behaviour.id} on {cell.heading.label} was {cell.was}, now {cell.state.word}"
        for change, cells in (Matrix(results, baselines).changes if baselines else {}).items()
        for cell in cells
    ]
