"""A diff, laid out for reading: a short summary first, then the detail."""

from itertools import groupby

from kubematrix.diff.model import Change, Diff
from kubematrix.diff.outline import SIGNS, Outline, is_marked
from kubematrix.diff.outline import Section as Topic
from kubematrix.output.document import Document, Item, Line, Section, Span, Table, Tone, advice, code
from kubematrix.output.words import listed

_TONES: dict[str, Tone] = {"added": "good", "removed": "bad", "changed": "info"}
_REACHES = {
    "workloads": "Workloads and clients",
    "access": "Permissions",
    "settings": "Components' settings and dashboards",
    "gates": "Only if you set the gate",
}
_NAMED = 12


def document(diff: Diff) -> Document:
    outline = Outline(diff)
    counts = [*map(_counts, outline.sections)]
    return Document(
        "diff",
        outline.title,
        outline.answer,
        "bad" if not diff.complete else "warn" if outline.breaking else "info",
        outline.problems,
        [
            Section(table=Table(["topic", *outline.HEADS], counts) if counts else None),
            Section("What can break, the most harmful first", notes=_ranked(outline)),
            Section("Not compared", notes=outline.gaps),
            Section("Notes", notes=diff.notes),
            *(
                Section(topic.title, items=[*map(_item, topic.changes)], key=topic.key, minor=topic.key != "behaviours")
                for topic in outline.sections
            ),
        ],
        answer_first=True,
    )


def _counts(topic: Topic) -> list[Line]:
    breaking, *others = map(str, topic.counts)
    first = Span(breaking, tone="warn", sign=breaking) if topic.counts[0] else breaking
    return [Span(topic.title, section=topic.key if topic.changes else ""), first, *others]


def _ranked(outline: Outline) -> list[str]:
    lines = []
    for harm, changes in groupby([*outline.breaking, *outline.retired_gates], lambda change: change.harm):
        names = [Outline.name(change) for change in changes]
        rest = [f"{len(names) - _NAMED} more"] if len(names) > _NAMED else []
        lines.append(f"{_REACHES[harm or 'workloads']}: {listed([*names[:_NAMED], *rest])}")
    return lines


def _item(change: Change) -> Item:
    label = Span(change.kind, tone=_TONES[change.kind], sign=SIGNS[change.kind])
    details = [change.note] if change.note else []
    line: Line = [label, " ", code(Outline.name(change))]
    return Item(line, Outline.detail(change), details, is_marked(change), advice(change.remedy))
