"""What a command has to say, in no particular form. All text in it is plain: each writer escapes it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Tone = Literal["good", "bad", "warn", "info", "odd", "quiet"]
"""A class of base.css."""


class Span(NamedTuple):
    text: str
    code: bool = False
    tone: Tone | None = None
    """Makes it a label, such as a verdict."""
    sign: str = ""
    """Its short form, for a terminal."""
    section: str = ""
    """The key of a section, or of an item, that it leads to."""
    href: str = ""
    """A page that it leads to."""


Line = str | Span | list[str | Span]


def code(text: str) -> Span:
    return Span(text, code=True)


def spans(line: Line) -> list[Span]:
    return [Span(part) if isinstance(part, str) else part for part in (line if isinstance(line, list) else [line])]


@dataclass
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[Line]]


@dataclass
class Item:
    line: Line
    aside: str = ""
    """Beside the line."""
    details: Sequence[Line] = ()
    """Below it."""
    breaking: bool = False
    facts: Mapping[str, Line] = field(default_factory=dict)
    """By name, such as "remedy". They follow the details."""
    key: str = ""

    @property
    def label(self) -> Span | None:
        """Its kind, by which a page counts and filters."""
        return next((span for span in spans(self.line) if span.tone), None)

    @property
    def lines_below(self) -> list[Line]:
        lines = list(self.details)
        for name, line in self.facts.items():
            lines.append([f"{name}: ", *spans(line)])
        return lines


def advice(
    remedy: str | None, gate: str | None = None, behaviour: str | None = None, link: str = ""
) -> dict[str, Line]:
    """The facts of a finding, which are the same for every command."""
    known: dict[str, Line | None] = {
        "remedy": remedy,
        "gate": gate and code(gate),
        "behaviour": behaviour and code(behaviour),
        "docs": link and Span(link, href=link),
    }
    return {name: line for name, line in known.items() if line}


@dataclass
class Section:
    title: str = ""
    table: Table | None = None
    items: Sequence[Item] = ()
    notes: Sequence[str] = ()
    key: str = ""
    minor: bool = False
    """Only a page shows its table, and Markdown folds the items that break nothing."""

    def tally(self) -> Counter[Span]:
        """Its items by label, apart from those that are good news."""
        return Counter(label for item in self.items if (label := item.label) and label.tone != "good")


@dataclass
class Document:
    command: str
    title: str
    answer: str
    tone: Tone
    summary: Sequence[str] = ()
    """It stands with the answer."""
    sections: Sequence[Section] = ()
    answer_first: bool = False
    """A terminal shows the answer last, unless what follows is only for look-up."""

    @property
    def filled_sections(self) -> list[Section]:
        return [section for section in self.sections if section.table or section.items or section.notes]

    @property
    def has_breaking(self) -> bool:
        return any(item.breaking for section in self.sections for item in section.items)
