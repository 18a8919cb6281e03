"""The `behaviour` marker."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import pytest

from kubematrix.model.affects import ApiVersion, Flags, Gates, Rule
from kubematrix.model.behaviours import Behaviour, Harm, Timeline, check_needs, check_uses, tags_of
from kubematrix.model.errors import InputError, unknown_choice
from kubematrix.model.known import KnownBug, KnownFailure
from kubematrix.model.needs import nodes_for
from kubematrix.model.spec import Setup
from kubematrix.model.versions import Version

Follows = Literal["control-plane", "node", "both"]
"""Whose version decides what to expect, where the nodes are older than the control plane."""
Names = str | Sequence[str]


@dataclass(frozen=True)
class Declaration:
    """All that a test says about itself."""

    behaviour: Behaviour
    setup: Setup | Callable[[Version], Setup] | None
    alone: bool
    apart: bool
    """It changes nothing on its cluster, so it may run beside a test that is `alone`."""
    seconds: float
    follows: Follows
    wants_node: bool
    """It gets a node where there can be one, though it runs without."""
    known: tuple[KnownFailure, ...] = ()

    def setup_for(self, version: Version) -> Setup:
        return (self.setup(version) if callable(self.setup) else self.setup) or Setup()


def declaration(mark: pytest.Mark | None, function: Callable[..., object], test: str, bundled: bool) -> Declaration:
    """`test` is the node id without its version. It is the row's id unless the marker gives one."""
    summary, _, description = inspect.cleandoc(function.__doc__ or "").partition("\n\n")

    def behaviour(
        id: str | None = None,
        *,
        gate: str | None = None,
        alpha: str | None = None,
        default: str | None = None,
        stable: str | None = None,
        off: Names = (),
        until: str | None = None,
        also_gates: Names = (),
        backported: Names = (),
        withdrawn: Names = (),
        needs: Names | None = None,
        follows: Follows | None = None,
        wants_node: bool = False,
        docs: Names = (),
        breaking: bool = False,
        setup: Setup | Callable[[Version], Setup] | None = None,
        alone: bool = False,
        apart: bool = False,
        seconds: float = 2,
        tags: Names = (),
        must: str | None = None,
        known: KnownBug | Sequence[KnownBug] = (),
        unverified: str = "",
        introduced: str | None = None,
        affects: Rule | Sequence[Rule] = (),
        remedy: str = "",
        covers: Names = (),
        harm: Harm | None = None,
        uses: Names = (),
    ) -> Declaration:
        if id is not None and not re.fullmatch(r"[\w.-]+(/[\w.-]+)*", str(id)):
            raise InputError(f"{id!r} can't be a behaviour's id. Write it as area/name.")
        check_needs(_names(needs or ()))
        check_uses(_names(uses))
        timeline = Timeline(
            gate=gate,
            alpha=alpha,
            default=default,
            stable=stable,
            off=_names(off),
            until=until,
            also_gates=_names(also_gates),
            backported=_names(backported),
            withdrawn=_names(withdrawn),
            introduced=introduced,
        )
        if bundled and (fault := timeline.nonsense()):
            raise InputError(f"the timeline makes no sense: {fault}.")
        if wrong := [tag for tag in _names(tags) if not re.fullmatch(r"[\w.-]+", str(tag))]:
            raise InputError(f"{wrong[0]!r} can't be a tag. Use letters, digits, dots and hyphens.")
        rules = tuple(affects) if isinstance(affects, Sequence) else (affects,)
        if not all(isinstance(rule, Rule) for rule in rules):
            raise InputError("affects takes a rule of kubematrix.testing, such as PodsWith, or a list of them.")
        if rules and not breaking:
            raise InputError("only a breaking behaviour affects anything. Add breaking=True.")
        if bundled and breaking and not remedy:
            raise InputError("a breaking behaviour needs a remedy: what those whom it breaks should do.")
        if harm not in (None, *get_args(Harm)):
            raise unknown_choice("harm", str(harm), get_args(Harm))
        parameters = re.search(r"\[.*\]$", test)
        row = Behaviour(
            id=f"{id}{parameters[0] if parameters else ''}" if id else test,
            must=" ".join((must or summary).split()),
            description=description,
            timeline=timeline,
            needs=_names(needs or ()),
            links=_names(docs),
            breaking=breaking,
            test="" if bundled else test,
            tags=tags_of(id or "", breaking, _names(tags)),
            unverified=unverified,
            affects=rules,
            remedy=remedy,
            covers=_names(covers),
            harm=harm or _usual_harm(rules),
            uses=_names(uses),
        )
        if follows not in (None, *get_args(Follows)):
            raise unknown_choice("value of follows", str(follows), get_args(Follows))
        if alone and apart:
            raise InputError("a test can't be both alone and apart. Keep alone if it uses the cluster.")
        follows = follows or ("both" if nodes_for(row.needs) or wants_node else "control-plane")
        wants_node = wants_node or (needs is None and not bundled)
        bugs = known if isinstance(known, Sequence) else [known]
        if not all(isinstance(bug, KnownBug) for bug in bugs):
            raise InputError("known takes a KnownBug of kubematrix.testing, or a list of them.")
        entries = tuple(bug.entry(row.id, f"the marker of {function.__name__}") for bug in bugs)
        return Declaration(row, setup, alone, apart, seconds, follows, wants_node, entries)

    try:
        return behaviour(*mark.args, **mark.kwargs) if mark else behaviour(seconds=10)
    except TypeError as error:
        choices = ", ".join(inspect.signature(behaviour).parameters)
        raise InputError(f"{test}: {str(error).rpartition('.<locals>.')[2]}. The arguments are: {choices}") from None
    except InputError as error:
        raise InputError(f"{test}: {error}") from None


def _usual_harm(rules: tuple[Rule, ...]) -> Harm | None:
    if not rules:
        return None
    if all(isinstance(rule, ApiVersion) for rule in rules):
        return "refused"
    return "stops" if all(isinstance(rule, Flags | Gates) for rule in rules) else "differs"


def _names(names: Names) -> tuple[str, ...]:
    if isinstance(names, float):
        raise InputError(f'{names} is a number, in which 1.30 becomes 1.3. Quote it: "1.30".')
    return (names,) if isinstance(names, str) else tuple(names)
