"""A bisection, laid out for reading."""

from pathlib import Path

from kubematrix.bisect.results import changelog
from kubematrix.bisect.search import Bisection, Probe
from kubematrix.output.document import Document, Item, Section
from kubematrix.output.words import counted, printable
from kubematrix.report.states import caveats_of

ORDER = (
    "Order: the newest patch of each minor, then the patches of the first minor that differs. "
    "Later minors' patches are not searched: a backport reaches each line by a patch of its own."
)
_EVIDENCE_SHOWN = 4
_LINE_LIMIT = 200


def document(behaviour: str, found: Bisection, folder: Path) -> Document:
    title, ends = "Bisection", f"{found.good.release} and {found.bad.release}"
    if not found.change:
        answer = f"{behaviour} is {found.good.state} on both {ends}, so there is no change to find. Widen the range."
        return Document("bisect", title, answer, "quiet", answer_first=True)
    older, newer = found.change
    summary = [f"The first release seen to be {newer.state} is {newer.release}, after {len(found.probes)} runs."]
    summary += _gap(found)
    if found.bad.state not in (older.state, newer.state):
        summary.append(f"It changes again: on {found.bad.release} it is {found.bad.state}.")
    link = Section(notes=[f"Changelog: {changelog(newer.release, older.release)}"])
    answer = f"{behaviour} changes between {older.release} ({older.state}) and {newer.release} ({newer.state})."
    evidence = Section(items=[_evidence(probe, folder) for probe in found.change])
    return Document(
        "bisect", title, answer, "warn" if found.gap else "info", summary, [evidence, link], answer_first=True
    )


def probe_line(probe: Probe) -> str:
    what: str = probe.state or "no answer"
    if probe.cell and probe.cell.outcome == "known":
        what += ", a known failure"
    what += "".join(f", {caveat.word}" for caveat in caveats_of(probe.cell))
    return f"{probe.release!s:9}{what}" + (f": {_shortened(probe.reason)}" if probe.reason else "")


def _evidence(probe: Probe, folder: Path) -> Item:
    titles = [one.title for one in (probe.cell.evidence if probe.cell else []) if one.kind not in ("log", "event")]
    whole = f"all the evidence: {folder / str(probe.release) / 'index.html'}"
    return Item(probe_line(probe), details=[*map(_shortened, titles[-_EVIDENCE_SHOWN:]), whole])


def _gap(found: Bisection) -> list[str]:
    if not found.gap:
        return ["No gap is left: nothing lies between them in this order."]
    minors = sum(version.patch is None for version in found.gap)
    counts = {"whole minor": minors, "release": len(found.gap) - minors}
    width = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    by_reason: dict[str, list[str]] = {}
    for version, why in found.gap.items():
        by_reason.setdefault(_shortened(why), []).append(str(version))
    details = [f"  {', '.join(versions)}: {why}" for why, versions in by_reason.items()]
    return [f"A gap of {width} is left, and the change may have come within it:", *details]


def _shortened(text: str) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= _LINE_LIMIT else f"{line[:_LINE_LIMIT]}..."
