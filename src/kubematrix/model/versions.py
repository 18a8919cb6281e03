"""Kubernetes versions, and the ways in which users ask for them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import total_ordering
from typing import Literal

from kubematrix.model.errors import InputError

_VERSION = re.compile(r"[vV]?(\d{1,3})\.(\d{1,3})\+?(?:\.(\d{1,4})([-+][0-9A-Za-z.+_-]+)?)?", re.ASCII)
_STAGES = ("alpha", "beta", "rc")
_PRE_RELEASE = re.compile(r"-(alpha|beta|rc)\.(\d{1,6})", re.ASCII)
_FORMS = "Write 1.34, v1.34, 1.34.0, 1.33,1.34, 1.29..1.34, supported or all."


@total_ordering
@dataclass(frozen=True)
class Version:
    """A minor (1.34), or an exact release (1.34.3) with any suffix of its vendor's."""

    major: int
    minor: int
    patch: int | None = None
    suffix: str = ""

    @classmethod
    def parse(cls, text: str) -> "Version":
        if not isinstance(text, str):
            raise InputError(f'the version {text!r} is a number, in which 1.30 becomes 1.3. Quote it: "1.30".')
        match = _VERSION.fullmatch(text.strip())
        if not match:
            raise InputError(f"{text!r} is not a Kubernetes version. {_FORMS}")
        major, minor, patch, suffix = match.groups()
        return cls(int(major), int(minor), None if patch is None else int(patch), suffix or "")

    @property
    def line(self) -> "Version":
        """The minor that this release belongs to."""
        return Version(self.major, self.minor)

    def at_least(self, minor: str) -> bool:
        """With a patch, as in "1.33.2", the patch counts too."""
        first = Version.parse(minor)
        if first.patch is None or self.patch is None or self.line != first.line:
            return self.line >= first.line
        return self.patch >= first.patch

    def covers(self, release: "Version") -> bool:
        """Whether `release` is what someone who asks for this version means."""
        return self.line == release.line and self.patch in (None, release.patch) and self.suffix in ("", release.suffix)

    def _order(self) -> tuple[int, int, int, int, int, str]:
        """Pre-releases come before their release, and vendors' builds after it."""
        early = _PRE_RELEASE.match(self.suffix)
        stage, number = (_STAGES.index(early[1]), int(early[2])) if early else (len(_STAGES), 0)
        return self.major, self.minor, -1 if self.patch is None else self.patch, stage, number, self.suffix

    def __lt__(self, other: "Version") -> bool:
        return self._order() < other._order()

    def __str__(self) -> str:
        patch = "" if self.patch is None else f".{self.patch}"
        return f"{self.major}.{self.minor}{patch}{self.suffix}"


OLDEST = Version(1, 17)


@dataclass(frozen=True)
class Range:
    """Every minor from `first` to `last`. Within one minor, as in 1.34.0..1.34.3, every patch."""

    first: Version
    last: Version

    def members(self) -> list[Version]:
        first, last = self.first, self.last
        if first.line == last.line:
            if first.patch is None or last.patch is None:
                return [first, last] if first != last else [first]
            patches = (Version(1, first.minor, patch) for patch in range(first.patch, last.patch))
            return list(dict.fromkeys([first, *patches, last]))  # the ends keep a suffix such as -rc.1
        return [first, *(Version(1, minor) for minor in range(first.minor + 1, last.minor)), last]

    def __str__(self) -> str:
        return f"{self.first}..{self.last}"


Selector = Version | Range | Literal["all", "supported"]


def parse_selectors(values: Iterable[str]) -> list[Selector]:
    """Reads the values of a repeated, comma-separated --k8s-version."""
    selectors: list[Selector] = []
    for value in values:
        words = re.sub(r"\s*\.\.\s*", "..", value).replace(",", " ").split()
        if not words:
            raise InputError(f"the Kubernetes version is empty. {_FORMS}")
        selectors += [_selector(word.strip("\"'")) for word in words]
    return list(dict.fromkeys(selectors))


def _selector(word: str) -> Selector:
    if word.lower() == "all":
        return "all"
    if word.lower() == "supported":
        return "supported"
    first, dots, last = word.partition("..")
    if not dots:
        return parse_testable(word)
    if not first or not last:
        raise InputError(f"the range {word!r} needs both ends. {_FORMS}")
    span = Range(parse_testable(first), parse_testable(last))
    if span.last < span.first and not span.last.covers(span.first):
        raise InputError(f"the range {word!r} runs backwards. Write {last}..{first}.")
    return span


def parse_testable(text: str) -> Version:
    """A version that is in the span that kubematrix can test."""
    version = Version.parse(text)
    if version.major != 1 or version < OLDEST:
        lost_zero = version.major == 1 and version.patch is None and 2 <= version.minor <= 9
        hint = f' For {version}0 in YAML or TOML, quote it: "{version}0".' if lost_zero else ""
        raise InputError(f"Kubernetes {version} can't be tested: the choices are {OLDEST} and later 1.x.{hint}")
    return version


def kubelet_minors(control_plane: Version) -> list[Version]:
    """The minors that upstream's skew policy allows on the nodes of this control plane."""
    oldest = control_plane.minor - (3 if control_plane.at_least("1.28") else 2)
    return [Version(1, minor) for minor in range(max(oldest, OLDEST.minor), control_plane.minor + 1)]
