"""A row's name is its test's id without the version. pytest's arguments take it too, for all its versions."""

import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import pytest

from kubematrix.model.errors import InputError

_Place = tuple[Path, tuple[str, ...]]
"""A file or a directory, and the class and function within it."""


def without_version(name: str, version: str | None) -> str:
    """For a test's id or name. The version is its last parameter, unless another plugin has added one later."""
    if not version:
        return name
    for whole, rest in ((f"[{version}]", ""), (f"-{version}]", "]")):
        if name.endswith(whole):
            return name.removesuffix(whole) + rest
    return name.replace(f"[{version}-", "[", 1) if f"[{version}-" in name else name.replace(f"-{version}-", "-", 1)


class Arguments:
    """pytest is asked for every case of a function, as it knows none by its row's name. Then we narrow them down."""

    def __init__(self, config: pytest.Config) -> None:
        self._whole: set[_Place] = set()
        self._cases: dict[_Place, dict[str, str]] = defaultdict(dict)
        """Each argument, by its parameters."""
        self.widened: list[str] = []
        for argument in map(str, config.args):
            base, bracket, rest = argument.partition("[")
            path, *names = base.split("::")
            place = Path(os.path.normpath(config.invocation_params.dir / path)), tuple(names)
            if not (bracket and names and place[0].is_file()):
                self._whole.add(place)
                self.widened.append(argument)
                continue
            if place not in self._cases:
                self.widened.append(base)
            self._cases[place][bracket + rest] = argument

    def narrow(self, items: list[pytest.Item], version_of: Callable[[pytest.Item], str | None], *, check: bool) -> None:
        """With `check`, an argument that names no test is an error."""
        if not self._cases:
            return
        unmatched = {argument: place for place, cases in self._cases.items() for argument in cases.values()}
        kept: list[pytest.Item] = []
        offered: dict[_Place, dict[str, None]] = defaultdict(dict)
        for item in items:
            path, names = place = _place_of(item)
            row = without_version(item.name, version_of(item))
            cases = self._cases.get(place, {})
            named = [cases[case] for name in (item.name, row) if (case := name.removeprefix(names[-1])) in cases]
            for argument in named:
                unmatched.pop(argument, None)
            around = {(path, names[:count]) for count in range(len(names) + 1)} | {(up, ()) for up in path.parents}
            if named or not cases or around & self._whole:
                kept.append(item)
            offered[place][row] = None
        items[:] = kept
        for argument, place in unmatched.items() if check else ():
            raise InputError(f"not found: {argument}. The choices are: {', '.join(offered[place]) or 'none'}")


def _place_of(item: pytest.Item) -> _Place:
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return item.path, (*classes, item.name.partition("[")[0])
