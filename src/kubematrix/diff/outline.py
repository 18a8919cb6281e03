"""A diff laid out for reading: the same words in the terminal, in Markdown and on the page."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from kubematrix.diff.compare import labels
from kubematrix.diff.model import HARMS, Change, Diff
from kubematrix.diff.topics import TOPICS
from kubematrix.model.changes import summary
from kubematrix.output.words import listed

SIGNS = {"added": "+", "removed": "-", "changed": "~"}


def is_marked(change: Change) -> bool:
    """Each release retires dozens of gates that hardly anyone sets. Marked, they would bury the rest."""
    return change.breaking and change.harm != "gates"


@dataclass
class Section:
    key: str
    title: str
    changes: list[Change]

    @property
    def counts(self) -> list[int]:
        """In the order of `Outline.HEADS`."""
        kinds = Counter(change.kind for change in self.changes)
        return [sum(map(is_marked, self.changes)), kinds["removed"], kinds["changed"], kinds["added"]]


class Outline:
    HEADS = ("can break", "removed", "changed", "added")

    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self.labels = labels(diff.before, diff.after)
        self.title = f"Kubernetes {self.labels[0]} to {self.labels[1]}"
        self.sections = [
            Section(key, TOPICS[key].title, [change for change in diff.changes if change.topic == key])
            for key in diff.compared
        ]
        self.breaking = sorted(filter(is_marked, diff.changes), key=lambda c: HARMS.index(c.harm or HARMS[0]))
        self.retired_gates = [change for change in diff.changes if change.harm == "gates"]
        sides = zip(self.labels, (diff.before, diff.after), strict=True)
        self.problems = [f"{label}: {problem}" for label, side in sides for problem in side.problems]

    @property
    def answer(self) -> str:
        if not self.diff.compared:
            found = "Nothing could be compared"
        elif self.diff.changes:
            found = summary(len(self.diff.changes), len(self.breaking), len(self.retired_gates))
        else:
            found = "No change in what was compared" if self.diff.gaps else "No change"
        return found if self.diff.complete else f"Incomplete: {found[0].lower()}{found[1:]}"

    @property
    def gaps(self) -> list[str]:
        by_reason = defaultdict(list)
        for gap in self.diff.gaps:
            by_reason[gap.reason].append(gap.prefix.strip() or TOPICS[gap.topic].title)
        return [f"{_some(list(dict.fromkeys(names)))}: {reason}" for reason, names in by_reason.items()]

    @staticmethod
    def name(change: Change) -> str:
        return change.subject + (TOPICS[change.topic].joiner + change.aspect if change.aspect else "")

    @staticmethod
    def detail(change: Change) -> str:
        if change.kind != "changed" and change.topic != "behaviours":
            whole = change.after or change.before or ""
            if change.topic == "resources" and not change.aspect:
                return whole.partition(";")[0]
            if change.topic == "listed-gates" and change.kind == "removed":
                return f"{whole} → stable, deprecated or gone"
            return whole if len(whole) <= 300 else f"{whole[:300]}…"
        before, after = change.before or "", change.after or ""
        if change.topic in ("values", "rbac", "resources") and ", " in before + after:
            old, new = before.split(", "), after.split(", ")
            lost, gained = [item for item in old if item not in new], [item for item in new if item not in old]
            return "; ".join(
                f"{verb} {', '.join(items)}" for verb, items in (("loses", lost), ("gains", gained)) if items
            )
        return f"{before} → {after}"


def _some(names: list[str]) -> str:
    return listed(names if len(names) <= 12 else [*names[:8], f"{len(names) - 8} more"])
