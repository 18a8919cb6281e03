"""A document for a terminal."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.style import Style

from kubematrix.output.document import Document, Line, Table, Tone, spans
from kubematrix.output.words import one_line

_STYLES: dict[Tone, str] = {
    "good": "green",
    "bad": "red",
    "warn": "yellow",
    "info": "cyan",
    "odd": "magenta",
    "quiet": "dim",
}
_WIDEST_COLUMN = 64


def render(document: Document, *, colour: bool = False) -> str:
    def paint(line: Line, style: str = "", colour: bool = colour) -> str:
        parts = [(one_line(s.sign or s.text), f"{style} {_STYLES[s.tone] if s.tone else ''}") for s in spans(line)]
        return "".join(Style.parse(style).render(text) if colour else text for text, style in parts)

    def table(table: Table) -> Iterator[str]:
        rows = [table.head, *table.rows]
        sizes = [[cell_len(paint(cell, colour=False)) for cell in row] for row in rows]
        widths = [min(max(column), _WIDEST_COLUMN) for column in zip(*sizes, strict=True)]
        for row, own in zip(rows, sizes, strict=True):
            yield "  ".join(
                paint(cell) + " " * (width - size) for cell, size, width in zip(row, own, widths, strict=True)
            )

    marks = ("  ", "! ") if document.has_breaking else ("", "")
    summary = [paint(line) for entry in document.summary for line in entry.splitlines()]
    answer, lines = paint(document.answer, f"bold {_STYLES[document.tone]}"), [paint(document.title, "bold"), ""]
    if document.answer_first:
        lines[:1] = [f"{lines[0]}: {answer}", *summary]
    lines += ["What is marked ! can break users.", ""] * document.has_breaking
    for section in document.filled_sections:
        shows_table = section.table and not section.minor
        lines += [paint(section.title, "bold")] if section.title and (shows_table or not section.table) else []
        lines += table(section.table) if section.table and shows_table else []
        for item in section.items:
            lines.append(f"{marks[item.breaking]}{paint(item.line)}{paint(item.aside and f'  {item.aside}', 'dim')}")
            lines += [f"{marks[0]}    {paint(detail)}" for detail in item.lines_below]
        lines += [*map(paint, section.notes), ""]
    lines = lines[:-1] if document.answer_first else [*lines, *summary, answer]
    return "".join(f"{line.rstrip()}\n" for line in lines)
