"""What a bisection found. `bisect --json` prints this, so add fields and never rename one."""

import msgspec

from kubematrix.bisect.search import Bisection, Probe, State
from kubematrix.model.results import Depth, Evidence
from kubematrix.model.versions import Version

FORMAT = 1


class Tried(msgspec.Struct, kw_only=True):
    version: str
    state: State | None
    reason: str | None


class End(Tried, kw_only=True):
    depth: Depth | None = None
    stand_ins: list[str] = []
    evidence: list[Evidence] = []


class Gap(msgspec.Struct):
    version: str
    reason: str


class Bisected(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    behaviour: str
    before: End | None = None
    after: End | None = None
    """Both null where the ends do the same."""
    gap: list[Gap]
    changelog: str | None = None
    probes: list[Tried]

    @classmethod
    def of(cls, behaviour: str, found: Bisection) -> "Bisected":
        gap = [Gap(str(version), why) for version, why in found.gap.items()]
        tried = [Tried(version=str(one.release), state=one.state, reason=one.reason or None) for one in found.probes]
        result = cls(behaviour=behaviour, gap=gap, probes=tried)
        if found.change:
            result.before, result.after = map(_end, found.change)
            result.changelog = changelog(found.change[1].release, found.change[0].release)
        return result


def changelog(release: Version, older: Version) -> str:
    """At the release's own entry, unless the change may have come with its minor."""
    anchor = f"v{release.major}{release.minor}{release.patch if release.line == older.line else 0}"
    return f"https://github.com/kubernetes/kubernetes/blob/master/CHANGELOG/CHANGELOG-{release.line}.md#{anchor}"


def _end(probe: Probe) -> End:
    assert probe.cell
    end = End(version=str(probe.release), state=probe.state, reason=probe.reason or None)
    end.depth, end.stand_ins, end.evidence = probe.cell.depth, probe.cell.stand_ins, probe.cell.evidence
    return end
