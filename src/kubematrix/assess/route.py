"""The releases of an upgrade, with those that have a real server told from those that have only timelines."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from kubematrix.assess.results import NotChecked
from kubematrix.backends.selection import NEWEST_KNOWN
from kubematrix.model.behaviours import Behaviour
from kubematrix.model.errors import InputError, NoSuchRelease, Unavailable
from kubematrix.model.versions import Version


@dataclass(frozen=True)
class Stop:
    version: Version
    server: Version | None
    """The release that answers for it."""
    why_none: str = ""

    @property
    def minor(self) -> str:
        return str(self.version.line)


@dataclass(frozen=True)
class Route:
    start: Stop
    stops: list[Stop]
    """After the start."""
    gates: Mapping[str, bool]

    def has_already(self, behaviour: Behaviour) -> bool:
        return behaviour.timeline.has_arrived(self.start.version, self.gates)

    def arrival(self, behaviour: Behaviour) -> Stop | None:
        """None if the route doesn't bring it."""
        arrived = (stop for stop in self.stops if behaviour.timeline.has_arrived(stop.version, self.gates))
        return None if self.has_already(behaviour) else next(arrived, None)

    def has_server_from(self, first: Stop) -> bool:
        return any(stop.server for stop in self.stops[self.stops.index(first) :])

    def gaps(self) -> list[NotChecked]:
        found = [
            NotChecked(f"a real server's answers on {stop.minor}", f"it was judged by the timelines: {stop.why_none}")
            for stop in self.stops
            if not stop.server
        ]
        if self.stops[-1].version.line > NEWEST_KNOWN:
            found.append(NotChecked(f"most changes after {NEWEST_KNOWN}", "they are newer than this kubematrix"))
        return found


def plan(
    start: Version, end: Version, resolve: Callable[[Version], Version], gates: Mapping[str, bool], *, is_live: bool
) -> Route:
    def stop(wanted: Version) -> Stop:
        try:
            return Stop(release := resolve(wanted), release)
        except Unavailable as error:
            if isinstance(error, NoSuchRelease) and (wanted.patch is not None or wanted.minor > NEWEST_KNOWN.minor + 1):
                raise
            return Stop(wanted, None, str(error).partition("\n")[0])

    if end.line < start.line:
        raise InputError(f"{start} to {end} is a downgrade, which Kubernetes doesn't support. Name the older first.")
    last = stop(end)
    first = stop(start.line if is_live else start)
    first = Stop(start, first.server, first.why_none) if is_live else first
    if not first.version < last.version:
        raise InputError(f"{last.version} is not later than {first.version}. Name a later release to upgrade to.")
    return Route(first, [*(stop(Version(1, minor)) for minor in range(start.minor + 1, end.minor)), last], gates)
