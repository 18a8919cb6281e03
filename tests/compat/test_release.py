"""All that a release accepted is still accepted. Never edit a release-*.json: give what moved its old name too."""

import inspect
import json
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

from tests.compat import surface

HERE = Path(__file__).parent
_WIDER = {1: ("?", "+", "*"), "?": ("*",), "+": ("*",), 0: ("?",)}


@pytest.fixture(scope="module", params=sorted(HERE.glob("release-*.json")), ids=lambda path: path.stem)
def release(request):
    return json.loads(request.param.read_text(encoding="utf-8"))


def parsed(signature):
    return inspect.signature(eval(f"lambda {signature.replace('=', '=None')}: None"))


def accepts(new, old):
    """Whether every call that fits the signature `old` fits `new`, with each value going to the same name."""
    new, old = parsed(new), parsed(old).parameters.values()
    variadic = {one.kind for one in old if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}
    if not variadic <= {one.kind for one in new.parameters.values()}:
        return False
    named = [one for one in old if one.kind not in variadic]
    positional = [one for one in named if one.kind != one.KEYWORD_ONLY]
    only_positional = [one for one in named if one.kind == one.POSITIONAL_ONLY]
    required = [one for one in named if one.default is one.empty]
    calls = [(named, positional), (named, only_positional), (required, [one for one in positional if one in required])]
    for given, by_place in calls:
        try:
            bound = new.bind(*by_place, **{one.name: one for one in given if one not in by_place})
        except TypeError:
            return False
        for name, one in bound.arguments.items():
            if isinstance(one, inspect.Parameter) and one.name != name and one not in only_positional:
                return False
    # A new parameter before *args would take the first of its values.
    places = [one for one in new.parameters.values() if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
    return inspect.Parameter.VAR_POSITIONAL not in variadic or len(places) <= len(positional)


def broken_names(module_name, promised):
    try:
        module = import_module(module_name)
    except ModuleNotFoundError:
        yield f"{module_name} is gone"
        return
    for name, old in promised.items():
        owner, _, member = name.rpartition(".")
        holder = getattr(module, owner, None) if owner else module
        ours = [cls for cls in getattr(holder, "__mro__", ()) if cls.__module__.startswith("kubematrix")]
        if not (hasattr(holder, member) or any(member in surface.members(cls) for cls in ours)):
            yield f"{module_name}.{name} is gone"
        elif old is not None:
            new = surface.signature(getattr(holder, member, None))
            if new is None or not accepts(new, old):
                yield f"{module_name}.{name} took ({old}), and takes ({new})"


def broken_arguments(new, old):
    for name, was in old.items():
        now = new.get(name)
        if (
            now is None
            or now["values"] not in (was["values"], *_WIDER.get(was["values"], ()))
            or ("choices" in now and not ("choices" in was and set(was["choices"]) <= set(now["choices"])))
            or (was.get("repeats") and not now.get("repeats"))
        ):
            yield f"{name} was {was}, and is {now}"
    for name, now in new.items():
        if now.get("required") and not old.get(name, {}).get("required"):
            yield f"{name} is now required"


def lost(new, old):
    return [name for name in old if name not in new]


def test_modules_and_their_names(release):
    broken = [line for module, names in release["modules"].items() for line in broken_names(module, names)]
    assert not broken, "\n".join(broken)


def test_exceptions_are_caught_as_before(release):
    pairs = [(name, base) for name, bases in release["exceptions"].items() for base in bases]
    assert [(name, base) for name, base in pairs if not issubclass(resolve_name(name), resolve_name(base))] == []


def test_commands_and_their_flags(release):
    broken = [
        f"kubematrix {name}: {line}"
        for name, arguments in release["commands"].items()
        for line in broken_arguments(surface.command(*name.split()), arguments)
    ]
    assert not broken, "\n".join(broken)


def test_pytests_options_settings_and_fixtures(release):
    new, old = surface.plugin(), release["pytest"]
    assert list(broken_arguments(new["options"], old["options"])) == []
    for kind in ("settings", "fixtures"):
        assert lost(new[kind], old[kind]) == []


def test_the_markers_arguments(release):
    new, old = surface.marker_arguments(), release["pytest"]["marker arguments"]
    assert (new[0], lost(new, old)) == (old[0], [])


def test_behaviours_needs_templates_and_scripts(release):
    new = surface.other_names(HERE.parents[1])
    assert [name for kind, old in release["names"].items() for name in lost(new[kind], old)] == []


@pytest.mark.parametrize(
    ("old", "new", "fits"),
    [
        ("a, b=", "a, b=, c=, *, d=", True),
        ("a, *, b", "a, b=", True),
        ("a, /", "b", True),
        ("a, *, b=", "a, **rest", True),
        ("a", "b", False),
        ("a, b", "b, a", False),
        ("a, b=", "a, b", False),
        ("a, b=", "a, *, b=", False),
        ("a, b=", "a, c=, b=", False),
        ("a", "a, *, b", False),
        ("a", "a, /", False),
        ("a, **rest", "a", False),
        ("*rest", "a=, *rest", False),
    ],
)
def test_which_signatures_count_as_compatible(old, new, fits):
    assert accepts(new, old) == fits


def test_a_lost_name_or_flag_is_noticed():
    promised = {"gone": None, "Row.gone": None, "Gone.cells": None, "Matrix.rows": None, "counted": "number"}
    assert len(list(broken_names("kubematrix.report.matrix", promised))) == 4
    assert list(broken_names("kubematrix.gone", {})) == ["kubematrix.gone is gone"]
    old = {"--gone": {"values": 0}, "--out": {"values": 0}, "--json": {"values": 0}}
    assert len(list(broken_arguments(surface.command("bisect"), old))) == 5
