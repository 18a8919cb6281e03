"""Known failures: a listed behaviour, on a listed release, failing in the listed way."""

import re

import msgspec

from kubematrix.model.errors import InputError
from kubematrix.model.results import Result
from kubematrix.model.versions import Version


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
        release = Version.parse(result.version)
        return self.behaviour.lower() == result.behaviour.lower() and any(
            within(span, release) for span in self.versions
        )

    def explains(self, result: Result) -> bool:
        # Never an error: a broken cluster is no known behaviour of Kubernetes.
        return result.outcome == "fail" and self.lists(result) and bool(re.search(self.symptom, result.reason or ""))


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


def excuse(result: Result, entries: list[KnownFailure]) -> None:
    """Makes the cell `known` if an entry explains it."""
    if entry := next((entry for entry in entries if entry.explains(result)), None):
        link = f" ({entry.link})" if entry.link else ""
        result.outcome, result.reason = "known", f"{entry.reason}{link} Seen: {result.reason}"


def stale(results: list[Result], entries: list[KnownFailure]) -> list[str]:
    """A line for each cell that an entry lists, though it passed."""
    return [
        f"stale known failure: {entry.source} lists {result.behaviour} on {result.version}, where it passes"
        for result in results
        if result.outcome == "pass"
        for entry in entries
        if entry.lists(result)
    ]
