"""A check as text. Each finding begins with FILE:LINE, which editors and terminals can follow."""

from collections.abc import Iterator

from rich.style import Style

from kubematrix.check.results import Checked, Row, Verdict
from kubematrix.check.views import span, telling_rows
from kubematrix.report.matrix import counted
from kubematrix.report.terminal import one_line

_STYLES: dict[Verdict, str] = {
    "accepted": "green",
    "warned": "yellow",
    "dropped": "bold magenta",
    "rejected": "bold red",
    "not-served": "bold red",
}
_WIDEST_TITLE = 64
_SKIPPED_LISTED = 10


def render(checked: Checked, *, colour: bool = False) -> str:
    return "".join(f"{line.rstrip()}\n" for line in _Text(checked, colour).lines())


class _Text:
    def __init__(self, checked: Checked, colour: bool) -> None:
        self._checked, self._colour = checked, colour

    def lines(self) -> Iterator[str]:
        checked = self._checked
        rows, hidden = telling_rows(checked)
        if rows:
            yield from self._matrix(rows)
            if hidden:
                yield f"and {counted(hidden, 'object')} with no finding"
            yield ""
        for row in rows:
            yield from self._findings(row)
        yield from (f"skipped {one_line(str(remark))}" for remark in checked.skipped[:_SKIPPED_LISTED])
        if len(checked.skipped) > _SKIPPED_LISTED:
            yield f"skipped {len(checked.skipped) - _SKIPPED_LISTED} more, which --json lists"
        yield from (f"note: {one_line(note)}" for note in checked.notes)
        yield from (f"{version}: {checked.tally(version)}" for version in checked.versions)
        yield self._paint(checked.headline(), "bold red" if checked.status else "bold green")

    def _matrix(self, rows: list[Row]) -> Iterator[str]:
        titles = [one_line(row.first.title) for row in rows]
        title_width = min(max(map(len, [*titles, "object"])), _WIDEST_TITLE)
        widths = {version: max(len(version), len("not-served")) for version in self._checked.versions}
        yield "  ".join(["object".ljust(title_width), *(version.ljust(width) for version, width in widths.items())])
        for title, row in zip(titles, rows, strict=True):
            cells = [
                self._paint(entry.verdict.ljust(width), _STYLES[entry.verdict])
                if (entry := row.cells.get(version))
                else "-".ljust(width)
                for version, width in widths.items()
            ]
            yield "  ".join([title.ljust(title_width), *cells])

    def _findings(self, row: Row) -> Iterator[str]:
        for finding, versions in row.findings().items():
            verdict = self._paint(finding.verdict, _STYLES[finding.verdict])
            place = one_line(f"{row.first.file}:{finding.line}: {row.first.title}")
            yield f"{place}: {verdict} on {span(versions, self._checked.versions)}"
            yield f"    {one_line(str(finding))}"
        if row.verdict != "accepted":
            yield ""

    def _paint(self, text: str, style: str) -> str:
        return Style.parse(style).render(text) if self._colour else text
