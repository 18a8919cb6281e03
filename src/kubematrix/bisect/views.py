"""A bisection as text and as JSON."""

from pathlib import Path
from typing import Any

import msgspec

from kubematrix.bisect.search import Bisection, Probe
from kubematrix.model.versions import Version
from kubematrix.report.matrix import counted
from kubematrix.report.states import caveats_of
from kubematrix.report.terminal import printable

FORMAT = 1
ORDER = (
    "Order: the newest patch of each minor, then the patches of the first minor that differs. "
    "Later minors' patches are not searched: a backport reaches each line by a patch of its own."
)
_EVIDENCE_SHOWN = 4
_LINE_LIMIT = 200


def changelog(release: Version, older: Version) -> str:
    """At the release's own entry, unless the change may have come with its minor."""
    anchor = f"v{release.major}{release.minor}{release.patch if release.line == older.line else 0}"
    return f"https://github.com/kubernetes/kubernetes/blob/master/CHANGELOG/CHANGELOG-{release.line}.md#{anchor}"


def probe_line(probe: Probe) -> str:
    what: str = probe.state or "no answer"
    if probe.cell and probe.cell.outcome == "known":
        what += ", a known failure"
    what += "".join(f", {caveat.word}" for caveat in caveats_of(probe.cell))
    return f"{probe.release!s:9}{what}" + (f": {_one_line(probe.reason)}" if probe.reason else "")


def as_text(behaviour: str, found: Bisection, folder: Path) -> str:
    if not found.change:
        ends = f"{found.good.release} and {found.bad.release}"
        return f"{behaviour} is {found.good.state} on both {ends}, so there is no change to find. Widen the range."
    older, newer = found.change
    lines = [
        f"{behaviour} changes between {older.release} ({older.state}) and {newer.release} ({newer.state}).",
        f"The first release seen to be {newer.state} is {newer.release}, after {len(found.probes)} runs.",
        _gap(found),
    ]
    if found.bad.state not in (older.state, newer.state):
        lines.append(f"It changes again: on {found.bad.release} it is {found.bad.state}.")
    for probe in found.change:
        evidence = probe.cell.evidence if probe.cell else []
        decisive = [entry for entry in evidence if entry.kind not in ("log", "event")][-_EVIDENCE_SHOWN:]
        lines += ["", probe_line(probe), *(f"  {_one_line(entry.title)}" for entry in decisive)]
        lines.append(f"  all the evidence: {folder / str(probe.release) / 'index.html'}")
    return "\n".join([*lines, "", f"Changelog: {changelog(newer.release, older.release)}"])


def as_json(behaviour: str, found: Bisection) -> str:
    def brief(probe: Probe) -> dict[str, Any]:
        return {"version": str(probe.release), "state": probe.state, "reason": probe.reason or None}

    def whole(probe: Probe) -> dict[str, Any]:
        cell = probe.cell
        seen = {"depth": cell and cell.depth, "stand_ins": cell.stand_ins if cell else []}
        return brief(probe) | seen | {"evidence": cell.evidence if cell else []}

    change = found.change
    document = {
        "format": FORMAT,
        "behaviour": behaviour,
        "before": change and whole(change[0]),
        "after": change and whole(change[1]),
        "gap": [{"version": str(version), "reason": why} for version, why in found.gap.items()],
        "changelog": change and changelog(change[1].release, change[0].release),
        "probes": [brief(probe) for probe in found.probes],
    }
    return msgspec.json.format(msgspec.json.encode(document), indent=1).decode()


def _gap(found: Bisection) -> str:
    if not found.gap:
        return "No gap is left: nothing lies between them in this order."
    minors = sum(version.patch is None for version in found.gap)
    counts = {"whole minor": minors, "release": len(found.gap) - minors}
    width = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    by_reason: dict[str, list[str]] = {}
    for version, why in found.gap.items():
        by_reason.setdefault(_one_line(why), []).append(str(version))
    details = [f"  {', '.join(versions)}: {why}" for why, versions in by_reason.items()]
    return "\n".join([f"A gap of {width} is left, and the change may have come within it:", *details])


def _one_line(text: str) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= _LINE_LIMIT else f"{line[:_LINE_LIMIT]}..."
