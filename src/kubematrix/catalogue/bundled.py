"""The bundled behaviours, read from their test files with no cluster and no pytest run."""

import importlib
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any

import pytest

from kubematrix.catalogue.marker import Declaration, declaration
from kubematrix.catalogue.selection import changing, select, shard_of
from kubematrix.files import bundled, checkout
from kubematrix.model.errors import InputError
from kubematrix.model.versions import Range

_CASE = re.compile(r"[\w./-]+", re.ASCII)


def bundled_declarations() -> list[Declaration]:
    found = [
        declared
        for module in suite_modules("test_*.py")
        for name, function in vars(module).items()
        if name.startswith("test") and hasattr(function, "pytestmark")
        for declared in declarations_of(function).values()
    ]
    return sorted(found, key=lambda declared: declared.behaviour.id)


def selected(
    globs: Sequence[str], tags: Sequence[str] = (), shard: tuple[int, int] | None = None, changed: Range | None = None
) -> list[Declaration]:
    """Those that a run with these options takes."""
    found = bundled_declarations()

    def only(ids: set[str]) -> list[Declaration]:
        return [one for one in found if one.behaviour.id in ids]

    found = only(select({one.behaviour.id: one.behaviour.tags for one in found}, globs, tags))
    found = only(changing(found, changed, {})) if changed else found
    return only(shard_of(found, *shard)) if shard else found


def suite_modules(pattern: str) -> Iterator[ModuleType]:
    """Those of the bundled suites whose file names match."""
    folder, package = bundled("suites"), "suites" if checkout() else "kubematrix.suites"
    if checkout() and str(folder.parent) not in sys.path:
        sys.path.insert(0, str(folder.parent))
    for path in sorted(folder.rglob(pattern)):
        yield importlib.import_module(".".join([package, *path.relative_to(folder).with_suffix("").parts]))


def declarations_of(function: Callable[..., object]) -> dict[str, Declaration]:
    """A bundled test's rows, by the id of each case. One with no cases has "".

    A case with a `behaviour` mark of its own is that row. Any other is the function's, as in area/name[case].
    """
    name, marks = function.__name__, getattr(function, "pytestmark", [])
    own, tables = _behaviour_mark(marks), [mark for mark in marks if mark.name == "parametrize"]
    if not tables:
        return {"": declaration(own, function, name, True)} if own else {}
    cases = list(tables[0].args[1])
    ids = {case.id for case in cases if isinstance(case, type(pytest.param())) and _CASE.fullmatch(str(case.id or ""))}
    # pytest would number the cases, and a row's id would change with its place in the table.
    if len(tables) > 1 or len(ids) < len(cases):
        raise InputError(f'{name}: use one parametrize, and give each case its own id: pytest.param(..., id="a-name").')
    return {
        case.id: declaration(mark, function, name, True)
        if (mark := _behaviour_mark(case.marks))
        else declaration(own, function, f"{name}[{case.id}]", True)
        for case in cases
    }


def _behaviour_mark(marks: list[Any]) -> pytest.Mark | None:
    return next((getattr(mark, "mark", mark) for mark in marks if mark.name == "behaviour"), None)
