"""The matrix as GitHub's Markdown, for a job summary or a pull request."""

from collections.abc import Sequence

from kubematrix.model.results import Results
from kubematrix.output.markdown import bullets, code, table, text
from kubematrix.output.words import counted
from kubematrix.report.causes import common_causes
from kubematrix.report.explanation import brief
from kubematrix.report.matrix import Cell, Matrix, Row
from kubematrix.report.profile import NOT_CERTIFICATION, profiles
from kubematrix.report.releases import Entry, releases
from kubematrix.report.states import STATES


def render(results: Results, baselines: Sequence[Results] = ()) -> str:
    matrix = Matrix(results, baselines)
    blocks = [f"## {'❌' if matrix.objections else '✅'} Kubernetes matrix: {text(matrix.answer)}", matrix.scope]
    blocks += [bullets([text(line) for line in (*matrix.other_objections, *matrix.remarks)])]
    if matrix.failures:
        blocks += ["### Failures", *(f"**In common:** {text(str(cause))}" for cause in common_causes(results))]
        blocks += [bullets([_failure(cell) for row in matrix.failing_rows for cell in row.failures])]
    if baselines:
        blocks += _changes(matrix)
    if matrix.cells:
        blocks += ["### Versions", _versions(matrix), *_core_profile(results), *_releases(matrix), "### Behaviours"]
        for kind, rows in matrix.kinds.items():
            blocks += [f"#### {kind.title}", _behaviours(matrix, rows)]
        blocks += [" · ".join(f"{s.emoji} {s.word}: {s.meaning}" for s in STATES if matrix.states[s])]
        blocks += [" · ".join(f"{caveat.word}: {caveat.meaning}" for caveat in matrix.caveats)]
    if results.coverage:
        blocks += ["### Coverage", bullets([text(str(figure)) for figure in results.coverage])]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _where(cell: Cell) -> str:
    return f"{code(cell.behaviour.id)} on {text(cell.heading.label)}"


def _failure(cell: Cell) -> str:
    return f"{cell.state.emoji} {_where(cell)}: {text(brief(cell.result, 400)) if cell.result else ''}"


def _core_profile(results: Results) -> list[str]:
    lines = []
    for profile in profiles(results):
        failed = profile.named("failed")
        lines.append(text(f"{profile}. Failed: {'; '.join(failed)}" if failed else str(profile)))
    return ["### Upstream's subjects", bullets(lines), NOT_CERTIFICATION] if lines else []


def _releases(matrix: Matrix) -> list[str]:
    blocks = []
    for release in releases(matrix):
        if release.previous:
            blocks += [f"**{text(release.previous.label)} to {text(release.heading.label)}:** {release.answer}."]
            if lines := [*map(_breaking, release.breaking)]:
                blocks += ["<details><summary>What can break</summary>", bullets(lines, len(lines)), "</details>"]
    return ["### From release to release", *blocks] if blocks else []


def _breaking(entry: Entry) -> str:
    behaviour, result = entry.row.behaviour, entry.after.result
    advice = brief(result) if result and result.outcome != "pass" else behaviour.remedy
    return f"{code(behaviour.id)}: {text(advice)}" if advice else code(behaviour.id)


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


def _behaviours(matrix: Matrix, rows: list[Row]) -> str:
    lines = [[code(row.behaviour.id), *map(_cell, row.cells)] for row in rows]
    return table(["behaviour", *(text(heading.label) for heading in matrix.headings)], lines)
