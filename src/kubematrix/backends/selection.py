"""Turns what the user asked for into exact releases."""

import datetime
import tomllib
from dataclasses import dataclass, field

from kubematrix.backends.base import Backend
from kubematrix.files import data_file
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.model.results import Skipped
from kubematrix.model.versions import Range, Selector, Version

_MAINTAINED_MINORS = 3


@dataclass
class Selection:
    releases: dict[Version, str] = field(default_factory=dict)
    """Each exact release, oldest first, with the words that asked for it."""
    skipped: list[Skipped] = field(default_factory=list)


def select(backend: Backend, selectors: list[Selector]) -> Selection:
    """A version that was named must be there. One that is only within a range is reported as skipped."""
    if own := backend.own_version():
        return _only(own, selectors)
    selection = Selection()
    for selector in selectors:
        found = False
        for wanted in _members(backend, selector):
            try:
                selection.releases.setdefault(backend.resolve(wanted), str(wanted))
                found = True
            except Unavailable as error:
                if isinstance(selector, Version) or selector == "supported":
                    raise
                selection.skipped.append(Skipped(requested=str(wanted), reason=str(error).partition("\n")[0]))
                failure = error
        if not found:
            raise Unavailable(f"no version of {selector} can be had. {failure}")
    selection.releases = dict(sorted(selection.releases.items()))
    return selection


def supported(minors: list[Version], today: datetime.date) -> list[Version]:
    """The minors that upstream maintains on this day. `minors` may go beyond our list of end dates."""
    dates = tomllib.loads(data_file("end-of-life.toml").read_text(encoding="utf-8"))
    ends = {Version.parse(minor): end for minor, end in dates.items()}
    newest = sorted({*ends, *minors})[-_MAINTAINED_MINORS:]
    return sorted({*newest, *(minor for minor, end in ends.items() if today <= end)})


def _members(backend: Backend, selector: Selector) -> list[Version]:
    if isinstance(selector, Version):
        return [selector]
    if isinstance(selector, Range):
        return selector.members()
    return backend.minors() if selector == "all" else supported(backend.minors(), datetime.date.today())


def _only(own: Version, selectors: list[Selector]) -> Selection:
    for selector in selectors:
        wanted = selector.members() if isinstance(selector, Range) else [selector]
        if not all(version == "all" or (isinstance(version, Version) and version.covers(own)) for version in wanted):
            raise InputError(
                f"--k8s-version asks for {selector}, but this is Kubernetes {own}. Leave the option out, or correct it."
            )
    return Selection({own: str(selectors[0] if selectors else own)})
