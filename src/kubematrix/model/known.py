"""Known failures: a listed behaviour, on a listed release, failing in the listed way."""

import re
from collections import defaultdict

import msgspec

from kubematrix.model.errors import InputError
from kubematrix.model.results import Result
from kubematrix.model.versions import OLDEST, Version


class KnownFailure(msgspec.Struct, frozen=True, kw_only=True):
    behaviour: str
    versions: tuple[str, ...]
    reason: str
    symptom: str = ""
    """A regular expression that the cell's reason must contain. Empty takes any failure."""
    link: str = ""
    source: str = ""
    """The file and line that list it."""

    def lists(self, result: Result) -> bool:
        return self.behaviour.lower() == result.behaviour.lower() and any(
            within(span, Version.parse(result.version)) for span in self.versions
        )

    def explains(self, result: Result, unredacted: str = "") -> bool:
        # Never an error: a broken cluster is no known behaviour of Kubernetes.
        reasons = [result.reason or "", *filter(None, [unredacted])]
        return result.outcome == "fail" and self.lists(result) and any(re.search(self.symptom, r) for r in reasons)


class KnownBug(msgspec.Struct, frozen=True, kw_only=True):
    """A known failure that stands in its test's marker. The fields are those of a known-failure file."""

    versions: str
    reason: str
    symptom: str
    link: str = ""
    measured: str = ""
    """The releases on which the test was seen to fail."""

    def entry(self, behaviour: str, source: str) -> KnownFailure:
        spans = tuple(span.strip() for span in self.versions.split(","))
        text = {"reason": self.reason, "symptom": self.symptom, "link": self.link}
        return checked(KnownFailure(behaviour=behaviour, versions=spans, source=source, **text))


def checked(entry: KnownFailure) -> KnownFailure:
    for span in entry.versions:
        within(span, OLDEST)
    try:
        re.compile(entry.symptom)
    except re.error as error:
        raise InputError(f"the symptom is not a regular expression ({error}). Escape its special characters.") from None
    return entry


def within(span: str, release: Version) -> bool:
    """`span` is 1.34.0, a whole minor, A..B, ..B, A.. or all. Both ends count, and releases go in their order."""
    if span.strip().lower() == "all":
        return True
    first, dots, last = (part.strip() for part in span.partition(".."))
    if not dots:
        return _end(first).covers(release)
    if not first and not last:
        raise InputError("a range needs an end. Write A..B, ..B, A.. or all.")
    low, high = (_end(end) if end else None for end in (first, last))
    if low and high and high < low and not high.covers(low):
        raise InputError(f"the range {span!r} runs backwards. Write {last}..{first}.")
    return (not low or low <= release) and (not high or release <= high or high.covers(release))


def _end(text: str) -> Version:
    try:
        return Version.parse(text)
    except InputError:  # its own message lists the forms of --k8s-version, which differ
        raise InputError(f"{text!r} is not a Kubernetes version. Write 1.34, 1.34.0, A..B, ..B, A.. or all.") from None


def excuse(result: Result, entries: list[KnownFailure], unredacted: str = "") -> None:
    """Makes the cell `known` if an entry explains it. `unredacted` is its reason before secrets were removed."""
    if entry := next((entry for entry in entries if entry.explains(result, unredacted)), None):
        link = f" ({entry.link})" if entry.link else ""
        result.outcome, result.reason = "known", f"{entry.reason}{link} Seen: {result.reason}"


def stale(results: list[Result], entries: list[KnownFailure]) -> list[str]:
    """A line for each cell that an entry lists, though it passed."""
    by_id = defaultdict(list)
    for entry in entries:
        by_id[entry.behaviour.lower()].append(entry)
    return [
        f"stale known failure: {entry.source} lists {result.behaviour} on {result.version}, where it passes"
        for result in results
        if result.outcome == "pass"
        for entry in by_id[result.behaviour.lower()]
        if entry.lists(result)
    ]
