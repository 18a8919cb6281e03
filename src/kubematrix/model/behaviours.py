"""A behaviour, and the versions on which it should be seen."""

from collections.abc import Iterable, Mapping
from typing import Literal

import msgspec

from kubematrix.model.affects import Rule
from kubematrix.model.errors import InputError, unknown_choice
from kubematrix.model.needs import NEEDS, USES
from kubematrix.model.versions import Version

Side = Literal["present", "absent"]
Stage = Literal["absent", "alpha", "default", "stable"]
Harm = Literal["stops", "may-stop", "differs", "refused", "warned"]
"""What becomes of that which a behaviour affects. The last two show in the API server's answer to its creation."""


class Timeline(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """When a behaviour is there. A stage begins with a minor, or with a patch. An empty timeline means always."""

    gate: str | None = None
    """The feature gate that switches it."""
    alpha: str | None = None
    """From here, turning the gate on gives the behaviour."""
    default: str | None = None
    """From here it is there by default. With `alpha` and no `default`, it never is."""
    stable: str | None = None
    off: tuple[str, ...] = ()
    """Minors after `default` in which the gate was off by default again."""
    until: str | None = None
    """The first minor from which it is gone."""
    also_gates: tuple[str, ...] = ()
    """Other gates that take it away when they are turned off."""
    backported: tuple[str, ...] = ()
    """Patches of minors before `default`: from each, to the end of its minor, it is there by default."""
    withdrawn: tuple[str, ...] = ()
    """Patches from which, to the end of their minor, it is no longer there by default."""
    introduced: str | None = None
    """For a removal: the first minor that had the removed thing. Older ones lack it too, and so count as present."""

    def __post_init__(self) -> None:
        stages = [minor for minor in (self.alpha, self.default, self.stable) if minor is not None]
        for minor in filter(None, (self.until, self.introduced)):
            Version.parse(minor)
        for minor in self.off:
            if Version.parse(minor).patch is not None:
                raise InputError(f"off takes whole minors, and {minor} is a patch. Name it in withdrawn.")
        for patch in (*self.backported, *self.withdrawn):
            if Version.parse(patch).patch is None:
                raise InputError(f"backported and withdrawn take patches, and {patch} is a minor. Write {patch}.N.")
        if stages != sorted(stages, key=Version.parse):
            raise InputError(f"alpha, default and stable must be in this order, not {', '.join(stages)}.")

    def nonsense(self) -> str | None:
        """What makes it impossible, if anything. Stored results are not held to this."""
        alpha, default, until = (Version.parse(v) if v else None for v in (self.alpha, self.default, self.until))
        named = filter(None, (self.alpha, self.default, self.stable, self.until, *self.off))
        patches = (*self.backported, *self.withdrawn)
        faults = {
            "every version must be one of 1.x": any(Version.parse(v).major != 1 for v in (*named, *patches)),
            "alpha needs the gate that turns it on": alpha and not self.gate,
            "off needs the gate that was off": self.off and not self.gate,
            "with alpha and stable, name the default too": alpha and self.stable and not default,
            "until must come after alpha and default": until and any(v and until <= v for v in (alpha, default)),
            "introduced must come before default": self.introduced
            and not (default and Version.parse(self.introduced) < default),
            "stable must come before until": until and self.stable and until <= Version.parse(self.stable),
            "off takes minors after default, and before stable and until": not all(
                default
                and default.line < minor
                and not any(end and minor.at_least(end) for end in (self.stable, self.until))
                for minor in map(Version.parse, self.off)
            ),
        }
        return next((fault for fault, holds in faults.items() if holds), None)

    def stage(self, version: Version) -> Stage:
        """Where it stands on this version. "alpha" is any stage at which it is off behind its gate."""
        if self.until and version.at_least(self.until):
            return "absent"
        if self.introduced and not version.at_least(self.introduced):
            return "default"
        changes = [(Version.parse(patch), patch in self.backported) for patch in (*self.backported, *self.withdrawn)]
        if past := [
            change for change in changes if change[0].line == version.line and version.at_least(str(change[0]))
        ]:
            return "default" if max(past)[1] else "alpha" if self.gate else "absent"
        if version.line in map(Version.parse, self.off):
            return "alpha"
        if version.at_least(self.default) if self.default else not self.alpha:
            return "stable" if self.stable and version.at_least(self.stable) else "default"
        return "alpha" if self.alpha and version.at_least(self.alpha) else "absent"

    def expected(self, version: Version, gates: Mapping[str, bool]) -> Side:
        stage = self.stage(version)
        if stage == "absent" or any(gates.get(gate) is False for gate in self.also_gates):
            return "absent"
        return "present" if gates.get(self.gate or "", stage != "alpha") else "absent"

    def has_arrived(self, version: Version, gates: Mapping[str, bool]) -> bool:
        """Present because it came, and not because the removed thing was yet to be introduced."""
        return self.expected(version, gates) == "present" and version.at_least(self.introduced or "1.0")


class Behaviour(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A row of the matrix."""

    id: str
    must: str = ""
    """The first paragraph of its test's docstring."""
    description: str = ""
    timeline: Timeline = Timeline()
    needs: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    breaking: bool = False
    """Its arrival can break what worked before: a removal, or a stricter rule."""
    test: str = ""
    """For a user's own test: the pytest node id that runs it. Empty for the bundled ones."""
    tags: tuple[str, ...] = ()
    unverified: str = ""
    """What has never been seen of it on a real cluster, and why."""
    affects: tuple[Rule, ...] = ()
    """What it breaks, where an object or a flag shows that."""
    remedy: str = ""
    covers: tuple[str, ...] = ()
    """Gates whose flip it shows, though it can't follow them when they are set by hand."""
    harm: Harm | None = None
    """What becomes of that which it affects."""
    uses: tuple[str, ...] = ()
    """The parts of a cluster on which it stands, such as "dns"."""

    @property
    def area(self) -> str:
        return self.id.partition("::")[0] if "::" in self.id else self.id.partition("/")[0]


def tags_of(id: str, breaking: bool, own: Iterable[str]) -> tuple[str, ...]:
    implied = {"breaking": breaking, "regression": id.startswith("regressions/"), "core": id.startswith("core/")}
    return tuple(sorted({*map(str.lower, own), *(tag for tag, holds in implied.items() if holds)}))


def check_needs(needs: tuple[str, ...]) -> None:
    for need in needs:
        if need not in NEEDS:
            raise unknown_choice("need", need, NEEDS)


def check_uses(uses: tuple[str, ...]) -> None:
    for part in uses:
        if part not in USES:
            raise unknown_choice("value of uses", part, USES)
