"""The matrix as GitHub's Markdown, for a job summary or a pull request."""

from collections.abc import Sequence

from kubematrix.model.results import Results
from kubematrix.output.markdown import bullets, code, table, text
from kubematrix.output.words import counted
from kubematrix.report.matrix import Cell, Matrix
from kubematrix.report.states import STATES


def render(results: Results, baselines: Sequence[Results] = ()) -> str:
    matrix = Matrix(results, baselines)
    blocks = [f"## {'❌' if matrix.objections else '✅'} Kubernetes matrix: {text(matrix.answer)}", matrix.scope]
    blocks += [bullets([text(line) for line in (*matrix.other_objections, *matrix.remarks)])]
    if baselines:
        blocks += _changes(matrix)
    if matrix.failures:
        blocks += ["### Failures", bullets([_failure(cell) for cell in matrix.failures])]
    if matrix.cells:
        blocks += ["### Versions", _versions(matrix), "### Behaviours", _behaviours(matrix)]
        blocks += [" · ".join(f"{s.emoji} {s.word}: {s.meaning}" for s in STATES if matrix.states[s])]
        blocks += [" · ".join(f"{caveat.word}: {caveat.meaning}" for caveat in matrix.caveats)]
    if results.coverage:
        blocks += ["### Coverage", bullets([text(str(figure)) for figure in results.coverage])]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _where(cell: Cell) -> str:
    return f"{code(cell.behaviour.id)} on {text(cell.heading.label)}"


def _failure(cell: Cell) -> str:
    reason = (cell.result and cell.result.reason) or "no reason was given"
    return f"{cell.state.emoji} {_where(cell)}: {code(reason if len(reason) <= 300 else reason[:300] + '…')}"


def _changes(matrix: Matrix) -> list[str]:
    blocks = [f"### Changes against {counted(len(matrix.history.runs), 'earlier run')}"]
    for change, cells in matrix.changes.items():
        lines = [f"{_where(cell)}: was {text(cell.was)}, now {cell.state.word}" for cell in cells]
        blocks += [f"**{change.capitalize()}**", bullets(lines)]
    return blocks if matrix.changes else [*blocks, matrix.no_change]


def _versions(matrix: Matrix) -> str:
    rows = [
        [text(heading.column.version), text(heading.column.backend), heading.tally + " (partial)" * heading.partial]
        for heading in matrix.headings
    ]
    return table(["release", "back end", "cells"], rows)


def _cell(cell: Cell) -> str:
    caveats = ", ".join(caveat.word for caveat in cell.caveats)
    return f"{cell.state.emoji} {cell.state.word}" + (f" ({caveats})" if caveats else "")


def _behaviours(matrix: Matrix) -> str:
    rows = [[code(row.behaviour.id), *map(_cell, row.cells)] for row in matrix.rows]
    return table(["behaviour", *(text(heading.label) for heading in matrix.headings)], rows)
