"""A diff, laid out for reading: a short summary first, then the detail."""

from kubematrix.diff.model import Change, Diff
from kubematrix.diff.outline import SIGNS, Outline
from kubematrix.output.document import Document, Item, Line, Section, Span, Table, Tone, code

_TONES: dict[str, Tone] = {"added": "good", "removed": "bad", "changed": "info"}


def document(diff: Diff) -> Document:
    outline = Outline(diff)
    counts: list[list[Line]] = [
        [Span(topic.title, section=topic.key if topic.changes else ""), *map(str, topic.counts)]
        for topic in outline.sections
    ]
    return Document(
        "diff",
        outline.title,
        outline.answer,
        "bad" if not diff.complete else "warn" if outline.breaking else "info",
        outline.problems,
        [
            Section(table=Table(["topic", *outline.HEADS], counts) if counts else None),
            Section("Not compared", notes=outline.gaps),
            Section("Notes", notes=diff.notes),
            *(
                Section(topic.title, items=[*map(_item, topic.changes)], key=topic.key, minor=topic.key != "behaviours")
                for topic in outline.sections
            ),
        ],
        answer_first=True,
    )


def _item(change: Change) -> Item:
    label = Span(change.kind, tone=_TONES[change.kind], sign=SIGNS[change.kind])
    details = [change.note] if change.note else []
    return Item([label, " ", code(Outline.name(change))], Outline.detail(change), details, change.breaking)
