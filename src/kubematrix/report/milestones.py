"""When a row holds, in a few words."""

from collections.abc import Sequence
from itertools import groupby

from kubematrix.model.behaviours import Timeline
from kubematrix.output.words import listed
from kubematrix.report.kinds import REGRESSION
from kubematrix.report.matrix import Row
from kubematrix.report.states import FAIL, GOOD, KNOWN, State


def milestones(row: Row) -> str:
    """A regression's timeline is that of the feature, and alone it would read as if the row had always held."""
    stages = _stages(row.behaviour.timeline)
    if row.kind == REGRESSION:
        return " · ".join([_bug(row), *([f"the feature: {stages}"] if stages else [])])
    bug = [_bug(row)] if any(cell.state == KNOWN for cell in row.cells) else []
    return " · ".join(filter(None, [stages, *bug]))


def _stages(line: Timeline) -> str:
    steps = {"alpha": line.alpha, "default": line.default, "off in": ", ".join(line.off), "stable": line.stable}
    steps |= {"backported to": ", ".join(line.backported), "withdrawn in": ", ".join(line.withdrawn)}
    steps |= {"gone in": line.until, "and before": line.introduced}
    return " · ".join(f"{name}\N{NO-BREAK SPACE}{minor}" for name, minor in steps.items() if minor)


def _bug(row: Row) -> str:
    if buggy := _releases_with(row, (KNOWN, FAIL) if row.kind == REGRESSION else (KNOWN,)):
        return f"bug seen in {buggy}"
    if all(cell.state in GOOD for cell in row.cells):
        return "bug not seen in these releases"
    return f"bug not seen in {clean}" if (clean := _releases_with(row, GOOD)) else "bug not looked for"


def _releases_with(row: Row, states: Sequence[State]) -> str:
    spans = []
    for has_it, cells in groupby(row.cells, lambda cell: cell.state in states):
        labels = [cell.heading.label for cell in cells] if has_it else []
        spans += [f"{labels[0]} to {labels[-1]}"] if len(labels) > 2 else labels
    return listed(spans)
