"""An assessment, laid out for reading: what to do before which release."""

from collections import Counter
from itertools import groupby

from kubematrix.assess.results import SEVERITIES, Assessment, Finding, Severity, Verdict
from kubematrix.output.document import Document, Item, Section, Span, Tone, advice, code
from kubematrix.output.words import counted, listed

_TONES: dict[Severity | Verdict, Tone] = {
    **{"blocker": "bad", "warning": "warn", "note": "info"},
    **{"blocked": "bad", "attention": "warn", "ready": "good"},
}


def document(result: Assessment) -> Document:
    by_release = [
        Section(when, items=[*map(_item, findings)], key=when.split()[-1].lower())
        for when, findings in groupby(result.findings, _when)
    ]
    ignored = [f"{one.finding.object.title}: {one.finding.message} ({one.reason})" for one in result.ignored]
    return Document(
        "assess",
        f"Upgrade {' -> '.join(result.route)}" if result.route else "Upgrade",
        _answer(result),
        _TONES[result.verdict] if result.complete else "bad",
        result.errors,
        [
            *by_release,
            Section("Not checked", notes=[f"{one.what}: {one.reason}" for one in result.not_checked]),
            Section("Ignored", notes=[*ignored, *result.stale_ignores]),
            Section("Notes", notes=result.notes),
        ],
    )


def _when(finding: Finding) -> str:
    if finding.breaks_in:
        return f"After this upgrade, before {finding.breaks_in}"
    return f"Before {finding.release}" if finding.release else "Now"


def _item(finding: Finding) -> Item:
    ref = finding.object
    line: list[str | Span] = [Span(finding.severity, tone=_TONES[finding.severity]), " ", code(ref.title)]
    line += [f" of {finding.origin}"] if finding.origin else []
    line += [" at ", code(ref.place)] if ref.place else []
    facts = advice(finding.remedy, finding.gate, finding.behaviour, *finding.links[:1])
    return Item(line, f"from {finding.source}", [finding.message], facts=facts)


def _answer(result: Assessment) -> str:
    counts = Counter(finding.severity for finding in result.findings)
    parts = [counted(counts[severity], severity) for severity in SEVERITIES if counts[severity]]
    parts += [f"{counted(len(result.not_checked), 'thing')} not checked"] if result.not_checked else []
    parts += [f"{counted(len(result.ignored), 'finding')} ignored"] if result.ignored else []
    word = result.verdict.upper() if result.complete else "INCOMPLETE"
    return f"{word}: {listed(parts) or 'no findings'}, in {counted(result.objects, 'object')}"
