"""Turns what the user asked for into exact releases."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, field

from kubematrix.backends import end_of_life
from kubematrix.backends.base import Backend
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.model.results import Skipped
from kubematrix.model.versions import Range, Selector, Version

NEWEST_KNOWN = Version(1, 37)
"""The newest minor against which the bundled timelines have been read."""
_MAINTAINED_MINORS = 3


@dataclass
class Selection:
    releases: dict[Version, str] = field(default_factory=dict)
    """Each exact release, oldest first, with the words that asked for it."""
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def select(backend: Backend, selectors: list[Selector]) -> Selection:
    """A version that was named must be there. One that is only within a range is reported as skipped."""
    if own := backend.own_version():
        return _only(own, selectors)
    selection = Selection()
    for selector in selectors:
        found = False
        for wanted in _members(backend, selector, selection.notes):
            try:
                selection.releases.setdefault(backend.resolve(wanted), str(wanted))
                found = True
            except Unavailable as error:
                if isinstance(selector, Version) or selector == "supported":
                    raise
                selection.skipped.append(Skipped(requested=str(wanted), reason=str(error).partition("\n")[0]))
                failure = error
        if not found:
            raise Unavailable(f"no version of {selector} is available. {failure}")
    selection.releases = dict(sorted(selection.releases.items()))
    return selection


def supported(minors: list[Version], today: datetime.date, ends: end_of_life.Dates | None = None) -> list[Version]:
    """The minors that upstream maintains on this day. `minors` may go beyond the list of end dates."""
    ends = ends or end_of_life.bundled()
    newest = sorted({*ends, *minors})[-_MAINTAINED_MINORS:]
    return sorted({*newest, *(minor for minor, end in ends.items() if today <= end)})


def supported_with_notes(minors: list[Version], today: datetime.date) -> tuple[list[Version], list[str]]:
    """The same by upstream's own schedule, where ours is too old and that is available, and what had to be guessed."""
    ends = end_of_life.known(minors, today)
    chosen, notes = supported(minors, today, ends), []
    if undated := end_of_life.undated(minors, ends):
        notes.append(
            f"no end-of-life date is known for {_listed(undated)}, so 'supported' takes the newest three minors, "
            "and may leave out one that is in its last two months. Upgrade kubematrix."
        )
    if ended := [minor for minor in chosen if ends.get(minor, today) < today]:
        notes.append(
            f"'supported' includes {_listed(ended)}, which upstream no longer maintains, "
            f"as no minor after {chosen[-1]} could be found. Upgrade kubematrix, or check the mirror."
        )
    return chosen, notes


def extrapolation_notes(releases: Iterable[str]) -> list[str]:
    return [
        f"{release} is newer than {NEWEST_KNOWN}, the last minor that this kubematrix knows, so its timelines are "
        "extrapolated: a failure there may be a change that upstream intended."
        for release in dict.fromkeys(releases)
        if Version.parse(release).line > NEWEST_KNOWN
    ]


def _members(backend: Backend, selector: Selector, notes: list[str]) -> list[Version]:
    if isinstance(selector, Version):
        return [selector]
    if isinstance(selector, Range):
        return selector.members()
    if selector == "all":
        return backend.minors()
    minors, guessed = supported_with_notes(backend.minors(), datetime.date.today())
    notes += guessed
    return minors


def _listed(minors: list[Version]) -> str:
    return ", ".join(map(str, minors))


def _only(own: Version, selectors: list[Selector]) -> Selection:
    for selector in selectors:
        wanted = selector.members() if isinstance(selector, Range) else [selector]
        if not all(version == "all" or (isinstance(version, Version) and version.covers(own)) for version in wanted):
            raise InputError(
                f"--k8s-version asks for {selector}, but this is Kubernetes {own}. Leave the option out, or correct it."
            )
    return Selection({own: str(selectors[0] if selectors else own)})
