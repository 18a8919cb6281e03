"""Chooses the releases to try: first among the minors, then among one minor's patches."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from kubematrix.model.errors import ClusterError, InputError, Unavailable
from kubematrix.model.results import Result
from kubematrix.model.versions import Version

State = Literal["present", "absent", "failing"]


@dataclass(frozen=True)
class Probe:
    """One run of the test on one release."""

    release: Version
    cell: Result | None
    trouble: str = ""
    """Why there is no cell."""

    @property
    def state(self) -> State | None:
        """What Kubernetes did, whatever was expected of it. A listed bug is as failing as an unlisted one."""
        if self.cell is None or self.cell.outcome in ("error", "not-run"):
            return None
        return self.cell.observed or "failing"

    @property
    def reason(self) -> str:
        return (self.cell.reason or "") if self.cell else self.trouble


@dataclass
class Bisection:
    good: Probe
    bad: Probe
    probes: list[Probe]
    """In the order in which they ran."""
    change: tuple[Probe, Probe] | None = None
    """The older and the newer release. None where both ends do the same."""
    stepped_over: dict[Version, str] = field(default_factory=dict)

    @property
    def gap(self) -> dict[Version, str]:
        """The minors and releases between the two that gave no answer, each with why."""
        if not self.change:
            return {}
        older, newer = (probe.release for probe in self.change)
        # The newest patch stood for its minor. With no answer from it, nothing is known of the earlier ones.
        untried = {
            Version(1, newest.minor, patch): "not tried"
            for newest in self.stepped_over
            if newest.line != newer.line
            for patch in range(newest.patch or 0)
        }
        unknown = sorted((untried | self.stepped_over).items())
        return {version: why for version, why in unknown if older < version < newer}


def bisect(
    good: Version, bad: Version, resolve: Callable[[Version], Version], run: Callable[[Version], Probe]
) -> Bisection:
    """Either end may be the older one. `resolve` raises Unavailable for what is unavailable."""
    releases = resolve(good), resolve(bad)
    if releases[0] == releases[1]:
        raise InputError(f"--good and --bad are both {releases[0]}. Name two releases.")
    ends = [_answered(run(release)) for release in releases]
    found = Bisection(ends[0], ends[1], list(ends))
    if found.good.state != found.bad.state:
        search = _Search(found, resolve, run)
        older, newer = sorted(ends, key=lambda probe: probe.release)
        minors = [Version(1, minor) for minor in range(older.release.minor, newer.release.minor)]
        older, newer = search.narrow(older, newer, minors, oldest_first=False)
        new_minor = older.release.line != newer.release.line
        first_patch = 0 if new_minor else (older.release.patch or 0) + 1
        patches = [Version(1, newer.release.minor, patch) for patch in range(first_patch, newer.release.patch or 0)]
        # Most changes come with a minor, and then one look at its oldest patch settles it.
        found.change = search.narrow(older, newer, patches, oldest_first=new_minor)
    return found


def _answered(end: Probe) -> Probe:
    if end.state is None:
        raise ClusterError(f"the test gives no answer on {end.release}, an end of the search: {end.reason}")
    return end


@dataclass
class _Search:
    found: Bisection
    resolve: Callable[[Version], Version]
    run: Callable[[Version], Probe]

    def narrow(self, older: Probe, newer: Probe, wanted: list[Version], oldest_first: bool) -> tuple[Probe, Probe]:
        candidates = [release for version in wanted if (release := self._release(version))]
        while candidates := [release for release in candidates if older.release < release < newer.release]:
            probe = self.run(candidates.pop(0 if oldest_first else len(candidates) // 2))
            self.found.probes.append(probe)
            if probe.state is None:
                self.found.stepped_over[probe.release] = probe.reason
                continue
            oldest_first = False
            if self._is_good(probe) == self._is_good(older):
                older = probe
            else:
                newer = probe
        return older, newer

    def _is_good(self, probe: Probe) -> bool:
        return probe.state == self.found.good.state

    def _release(self, version: Version) -> Version | None:
        try:
            return self.resolve(version)
        except Unavailable:
            self.found.stepped_over[version] = "unavailable"
            return None
