"""A document as GitHub's Markdown, for a job summary or a pull request."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from kubematrix.output.document import Document, Item, Line, Section, Span, Tone, spans

_EMOJI: dict[Tone, str] = {"good": "✅", "bad": "❌", "warn": "⚠️", "info": "🔹", "odd": "✂️", "quiet": "⚪"}
_LISTED = 50
_MOST_LINES = 300
"""Of a table or a list, as GitHub limits the size of a summary."""


def render(document: Document) -> str:
    blocks = [f"## {_EMOJI[document.tone]} {text(document.title)}: {text(document.answer)}"]
    blocks += [bullets([text(line) for line in document.summary])]
    blocks += [block for section in document.filled_sections for block in _section(section)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def text(words: str) -> str:
    """Anybody's text, on one line and with no markup, link or mention in it."""
    escaped = re.sub(r"[\\`*_\[\]<>|~&$#]|^[-+=]|:(?=\S)|(?<=www)\.", r"\\\g<0>", _one_line(words))
    return escaped.replace("@", "@\N{WORD JOINER}")


def code(words: str) -> str:
    """Anybody's text as a code span. Within a table, `table` looks after its bars."""
    words = _one_line(words) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    return f"{fence} {words} {fence}" if "`" in words else f"`{words}`"


def bullets(lines: Sequence[str], limit: int = _LISTED) -> str:
    more = [f"and {len(lines) - limit} more"] if len(lines) > limit else []
    return "\n".join(f"- {line}" for line in (*lines[:limit], *more))


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in cells) + " |"

    return "\n".join(map(line, (head, ["---"] * len(head), *rows)))


def _one_line(words: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", words).strip()


def _section(section: Section) -> Iterator[str]:
    yield section.title and f"### {text(section.title)}"
    if section.table and not section.minor:
        rows = section.table.rows
        yield table([*map(text, section.table.head)], ([*map(_line, row)] for row in rows[:_MOST_LINES]))
        yield f"and {len(rows) - _MOST_LINES} more" * (len(rows) > _MOST_LINES)
    yield bullets([_item(item) for item in section.items if item.breaking or not section.minor], _MOST_LINES)
    if folded := [_item(item) for item in section.items if section.minor and not item.breaking]:
        yield f"<details><summary>{len(folded)} that break nothing</summary>"
        yield from (bullets(folded, _MOST_LINES), "</details>")
    yield bullets([text(note) for note in section.notes])


def _item(item: Item) -> str:
    parts = [f"{'⚠️ ' * item.breaking}{_line(item.line)}", text(item.aside), *map(_line, item.lines_below)]
    return " · ".join(filter(None, parts))


def _line(line: Line) -> str:
    def one(span: Span) -> str:
        if span.tone and not span.sign:
            return f"{_EMOJI[span.tone]} {text(span.text)}"
        if span.href:
            return f"<{quote(span.href, safe=':/#?=&%')}>"
        if span.code:
            return code(span.text)
        return " " * span.text.startswith(" ") + text(span.text) + " " * (span.text[1:].endswith(" "))

    return "".join(map(one, spans(line)))
