"""A program at a fixed version, from the first of its sources that has it."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kubematrix.binaries import cache, progress
from kubematrix.binaries.sources import Source
from kubematrix.model.errors import Unavailable

SUBSTITUTE = "-substitute"


@dataclass(frozen=True)
class Pinned:
    name: str
    version: str
    sources: Sequence[Source]
    """Each gives exactly this version."""
    substitutes: Sequence[Source] = ()
    """Of whatever version this host can get. They are kept under another name, which kubematrix doctor points out."""
    to_install: str = ""
    """What to ask for, if the substitute can come from PATH."""

    def folder(self) -> Path:
        """The directory with its programs, fetched if need be."""
        exact, substitute = self._entries
        if cache.has(substitute) and not cache.has(exact):
            return cache.entry(substitute, lambda to: _first_of(self.substitutes, to)) / "bin"
        try:
            return cache.entry(exact, lambda to: _first_of(self.sources, to)) / "bin"
        except Unavailable as error:
            causes = [str(error)]
        if self.substitutes and not progress.cancelled.is_set():
            try:
                return cache.entry(substitute, lambda to: _first_of(self.substitutes, to)) / "bin"
            except Unavailable as error:
                causes.append(str(error))
        said = "; ".join(dict.fromkeys(cause for text in causes for cause in text.rstrip(".").split("; ")))
        raise Unavailable(f"{self.name} {self.version} is unavailable: {said}. {remedy([self])}")

    def is_within_reach(self) -> bool:
        """False if it is sure that this host can't get it."""
        return any(map(cache.has, self._entries)) or any(each.is_open() for each in (*self.sources, *self.substitutes))

    @property
    def _entries(self) -> tuple[str, str]:
        return f"{self.name}-{self.version}", f"{self.name}-{self.version}{SUBSTITUTE}"


def remedy(programs: Sequence[Pinned]) -> str:
    steps = []
    if wanted := [program.to_install for program in programs if program.to_install]:
        steps.append(f"Install these, so that they are on PATH: {', '.join(wanted)}.")
    if others := [program.name for program in programs if not program.to_install]:
        steps.append(f"For {', '.join(others)}, make GitHub reachable, or set KUBEMATRIX_GITHUB_MIRROR to a mirror.")
    return " ".join(steps)


def _first_of(sources: Sequence[Source], folder: Path) -> None:
    causes = []
    for source in sources:
        try:
            return source.fill(folder)
        except Unavailable as error:
            causes.append(str(error).rstrip("."))
            shutil.rmtree(folder)
            folder.mkdir()
    raise Unavailable("; ".join(causes))
