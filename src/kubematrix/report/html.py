"""The matrix as one self-contained page."""

import datetime
import os
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from kubematrix.model.behaviours import Timeline
from kubematrix.model.results import Results
from kubematrix.model.versions import Version
from kubematrix.output.page import ADDRESS, render_page
from kubematrix.output.words import counted
from kubematrix.report import details, releases, timeline
from kubematrix.report.causes import Cause, common_causes
from kubematrix.report.explanation import brief, bug_of
from kubematrix.report.matrix import Heading, Matrix, Row
from kubematrix.report.merge import start_time
from kubematrix.report.milestones import milestones
from kubematrix.report.profile import NOT_CERTIFICATION, Profile, profiles
from kubematrix.report.rerun import settings_of
from kubematrix.report.search import keywords
from kubematrix.report.states import GOOD, PRESENT, STATES, State

TEMPLATES = Path(__file__).parent / "templates"
ASSETS = Path(__file__).parent / "assets"


def render(
    results: Results, baselines: Sequence[Results] = (), *, logs: Mapping[str, Sequence[str]] | None = None
) -> str:
    """`logs` are the files that lie beside the page, by cluster."""
    matrix = Matrix(results, baselines)
    versions = [Version.parse(heading.column.version) for heading in matrix.headings]
    causes, core = common_causes(results), profiles(results)
    labels = {(heading.column.version, heading.column.backend): heading.label for heading in matrix.headings}
    return render_page(
        TEMPLATES / "matrix.html",
        styles=[ASSETS / name for name in ("page.css", "matrix.css", "release.css", "cell.css")],
        scripts=[ADDRESS, *(ASSETS / name for name in ("data.js", "cell.js", "matrix.js", "page.js"))],
        matrix=matrix,
        results=results,
        states=STATES,
        groups=_groups(matrix),
        releases=releases.releases(matrix),
        causes={_key(cause): cause for cause in causes},
        profiles=core,
        not_certification=NOT_CERTIFICATION,
        data=_data(matrix, _sets(causes, core), logs or {}),
        timeline=timeline.RunTimeline(results),
        lane_width=timeline.WIDTH,
        settings={heading.label: shlex.join(settings_of(heading.column)) for heading in matrix.headings},
        stages=lambda line: [line.stage(version) if line != Timeline() else "absent" for version in versions],
        label_of=lambda column: labels[column.version, column.backend],
        short_label=lambda heading: _short_label(heading, versions),
        can_break=releases.can_break,
        breaking=releases.BREAKING,
        milestones=milestones,
        tally=_tally,
        brief=brief,
        bug_of=bug_of,
        link=_link,
        when=_when,
        counted=counted,
        duration=timeline.duration,
    )


def _groups(matrix: Matrix) -> list[tuple[str, list[Row]]]:
    """The table's sections, with what failed at the top."""
    groups = [("What failed", failing)] if (failing := matrix.failing_rows) else []
    for kind, rows in matrix.kinds.items():
        for area, members in groupby((row for row in rows if not row.failures), lambda row: row.behaviour.area):
            groups.append((kind.title if area in ("core", "regressions") else f"{kind.title} · {area}", list(members)))
    return groups


def _data(matrix: Matrix, sets: dict[str, Sequence[str]], logs: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """For the scripts. They look every judgement up here, and make none."""
    tables: dict[tuple[tuple[releases.Effect, ...], ...], int] = {}
    rows = {
        row.behaviour.id: {
            "kind": row.kind.key,
            "area": row.behaviour.area,
            "words": keywords(row.behaviour),
            "effects": tables.setdefault(releases.effects_in(row), len(tables)),
            "details": packed,
        }
        for row, packed in zip(matrix.rows, details.pack(matrix), strict=True)
    }
    return {
        "rows": list(rows.items()),
        "states": {state.key: state._asdict() for state in STATES},
        "effects": [
            effect._asdict() | {"changed": effect in releases.CHANGED, "breaking": effect in releases.BREAKING}
            for effect in releases.EFFECTS
        ],
        "effectTables": [_digits(table) for table in tables],
        "sets": list(sets.items()),
        "logs": [
            (name, [(quote(os.fsencode(file)), file.split("/", 2)[-1]) for file in files])
            for name, files in logs.items()
        ],
    }


def _digits(table: Sequence[Sequence[releases.Effect]]) -> list[str]:
    return ["".join(str(releases.EFFECTS.index(effect)) for effect in line) for line in table]


def _sets(causes: list[Cause], core: list[Profile]) -> dict[str, Sequence[str]]:
    """The rows behind each cause and each of upstream's subjects, for a link to narrow the table to."""
    subjects = {subject.name: subject.behaviours for profile in core[:1] for subject in profile.subjects}
    return {**subjects, **{_key(cause): cause.behaviours for cause in causes}}


def _key(cause: Cause) -> str:
    return f"{cause.part}, on {cause.column.version} {cause.column.backend}"


def _tally(rows: list[Row]) -> list[tuple[State, int]]:
    """Of their cells. PRESENT stands for any pass."""
    counts = Counter(PRESENT if cell.state in GOOD else cell.state for row in rows for cell in row.cells)
    return [(state, counts[state]) for state in STATES if counts[state]]


def _short_label(heading: Heading, versions: list[Version]) -> str:
    """The minor, where that tells the column from the others."""
    line = Version.parse(heading.column.version).line
    return str(line) if sum(version.line == line for version in versions) == 1 else heading.label


def _link(**parameters: str) -> str:
    return "#" + urlencode(parameters, safe="/", quote_via=quote)


def _when(results: Results) -> str:
    moment = start_time(results)
    return f"{datetime.datetime.fromtimestamp(moment, datetime.UTC):%Y-%m-%d %H:%M} UTC" if moment > 0 else ""
