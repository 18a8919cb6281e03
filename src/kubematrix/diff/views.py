"""A diff as text, Markdown, a page and JSON. Each gives a short summary first, then the detail."""

import io
from pathlib import Path

import msgspec

from kubematrix.diff.model import Change, Diff
from kubematrix.diff.outline import SIGNS, Outline
from kubematrix.report.markdown import bullets, code, table, text
from kubematrix.report.page import render_page
from kubematrix.report.terminal import one_line

_PAGE = Path(__file__).with_name("page")
_STYLES = {"added": "green", "removed": "red", "changed": "yellow"}
_MARKDOWN_LINES = 300


def as_json(diff: Diff) -> str:
    return msgspec.json.format(msgspec.json.encode(diff, order="deterministic"), indent=1).decode() + "\n"


def as_html(diff: Diff) -> str:
    return render_page(
        _PAGE / "diff.html", styles=[_PAGE / "diff.css"], scripts=[_PAGE / "diff.js"], outline=Outline(diff)
    )


def as_text(diff: Diff, *, colour: bool = False) -> str:
    from rich.console import Console
    from rich.text import Text

    outline, lines = Outline(diff), []

    def say(words: str, style: str = "") -> None:
        lines.append(Text(one_line(words), style))

    def begin(heading: str, style: str) -> None:
        say("")
        say(heading, style)

    say(f"{outline.title}: {outline.answer}", "bold")
    for problem in outline.problems:
        say(problem, "bold red")
    width = max((len(section.title) for section in outline.sections), default=0)
    begin(" " * width + "".join(f"{head:>11}" for head in outline.HEADS), "dim")
    for section in outline.sections:
        say(f"{section.title:{width}}" + "".join(f"{count or '.':>11}" for count in section.counts))
    for heading, remarks in (("Not compared", outline.gaps), ("Notes", diff.notes)):
        if remarks:
            begin(heading, "bold")
            for remark in remarks:
                say(f"  {remark}")
    if outline.breaking:
        begin("A change marked ! can break users.", "dim")
    for section in (section for section in outline.sections if section.changes):
        begin(section.title, "bold")
        for change in section.changes:
            say(f"{'!' if change.breaking else ' '} {SIGNS[change.kind]} {outline.name(change)}", _STYLES[change.kind])
            lines[-1].append(one_line(f"  {outline.detail(change)}").rstrip(), "default dim")
            if change.note:
                say(f"      {change.note}", "dim")
    whole = Text("\n").join(lines)
    if not colour:
        return f"{whole.plain}\n"
    output = io.StringIO()
    Console(file=output, force_terminal=True).print(whole, soft_wrap=True)
    return output.getvalue()


def as_markdown(diff: Diff) -> str:
    outline = Outline(diff)

    def line(change: Change) -> str:
        detail = outline.detail(change)
        words = [f"{'⚠️ ' * change.breaking}{change.kind} {code(outline.name(change))}", text(detail), text(change.note)]
        return " · ".join(filter(None, words))

    blocks = [f"## {text(outline.title)}", f"**{outline.answer}.**", bullets([text(p) for p in outline.problems])]
    rows = [[section.title, *(str(count or "") for count in section.counts)] for section in outline.sections]
    blocks += [table(["topic", *outline.HEADS], rows)]
    for heading, remarks in (("Not compared", outline.gaps), ("Notes", diff.notes)):
        if remarks:
            blocks += [f"### {heading}", bullets([text(remark) for remark in remarks])]
    for section in (section for section in outline.sections if section.changes):
        blocks.append(f"### {section.title}")
        shown = [c for c in section.changes if c.breaking or section.key == "behaviours"]
        blocks.append(bullets([line(change) for change in shown], _MARKDOWN_LINES))
        if rest := [line(change) for change in section.changes[len(shown) :]]:
            summary = f"{len(rest)} more" if shown else f"{len(rest)} in all"
            blocks += [f"<details><summary>{summary}</summary>", bullets(rest, _MARKDOWN_LINES), "</details>"]
    return "\n\n".join(filter(None, blocks)) + "\n"
