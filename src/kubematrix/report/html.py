"""The matrix as one self-contained page."""

import datetime
import shlex
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, urlencode

from kubematrix.model.behaviours import Timeline
from kubematrix.model.results import Results
from kubematrix.model.versions import Version
from kubematrix.output.page import render_page
from kubematrix.output.words import counted
from kubematrix.report import details, timeline
from kubematrix.report.matrix import Cell, Matrix
from kubematrix.report.merge import start_time
from kubematrix.report.rerun import settings_of
from kubematrix.report.states import STATES

TEMPLATES = Path(__file__).parent / "templates"
ASSETS = Path(__file__).parent / "assets"


def render(results: Results, baselines: Sequence[Results] = ()) -> str:
    matrix = Matrix(results, baselines)
    versions = [Version.parse(heading.column.version) for heading in matrix.headings]
    return render_page(
        TEMPLATES / "matrix.html",
        styles=[ASSETS / "matrix.css"],
        scripts=[ASSETS / "cell.js", ASSETS / "matrix.js"],
        matrix=matrix,
        results=results,
        states=STATES,
        data={"rows": details.pack(matrix), "states": {state.key: state._asdict() for state in STATES}},
        timeline=timeline.RunTimeline(results),
        lane_width=timeline.WIDTH,
        settings={heading.label: shlex.join(settings_of(heading.column)) for heading in matrix.headings},
        stages=lambda line: [line.stage(version) if line != Timeline() else "absent" for version in versions],
        milestones=_milestones,
        link=_link,
        when=_when,
        counted=counted,
        duration=timeline.duration,
    )


def _milestones(line: Timeline) -> str:
    steps = {"alpha": line.alpha, "default": line.default, "off in": ", ".join(line.off), "stable": line.stable}
    steps |= {"backported to": ", ".join(line.backported), "withdrawn in": ", ".join(line.withdrawn)}
    steps |= {"gone in": line.until, "and before": line.introduced}
    return " · ".join(f"{name}\N{NO-BREAK SPACE}{minor}" for name, minor in steps.items() if minor) or "every version"


def _link(cell: Cell) -> str:
    return "#" + urlencode({"cell": cell.behaviour.id, "on": cell.heading.label}, safe="/", quote_via=quote)


def _when(results: Results) -> str:
    moment = start_time(results)
    return f"{datetime.datetime.fromtimestamp(moment, datetime.UTC):%Y-%m-%d %H:%M} UTC" if moment > 0 else ""
