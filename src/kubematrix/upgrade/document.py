"""A rehearsal's report, laid out for reading."""

import re
from collections import Counter

from kubematrix.output.document import Document, Item, Section, Span, Tone, code
from kubematrix.output.words import counted, listed
from kubematrix.upgrade.findings import DISRUPTIVE, Report, Step


def document(report: Report) -> Document:
    title = f"Upgrade {' -> '.join(report.route)}, with {counted(report.objects, 'object')}"
    stood_in = f"Our placeholder image ran in place of {', '.join(report.stand_in_images)}. Those were not tested."
    notes = Section(notes=[*[stood_in] * bool(report.stand_in_images), *report.notes])
    tone: Tone = "good" if report.quiet else "bad"
    return Document(
        "upgrade", title, _verdict(report), tone, [*filter(None, [report.error])], [notes, *map(_step, report.steps)]
    )


def _step(step: Step) -> Section:
    items = [
        Item([Span(one.kind, tone="bad" if one.kind in DISRUPTIVE else "warn"), " ", code(one.object)], one.detail)
        for one in step.findings
    ]
    for count in step.requests:
        label = Span("requests", tone="warn" if count.failed else "good")
        cause = f", first with: {count.first_failure}" if count.failed else ""
        items.append(
            Item([label, " ", code(f"Service {count.service}")], f"{count.failed} of {count.sent} failed{cause}")
        )
    drained = f" (our drain moved {len(step.drained)} of its pods)" if step.drained else ""
    return Section(f"{step.part}: {step.old} -> {step.new}{drained}", items=items)


def _verdict(report: Report) -> str:
    if report.error:
        return "The rehearsal was aborted."
    failed = sum(count.failed for step in report.steps for count in step.requests)
    requests = f" Failed requests: {failed}." if failed else ""
    if report.quiet:
        return f"Quiet: nothing was lost, rolled or restarted.{requests}"
    counts = Counter(finding.kind for finding in report.disruptions())
    blocked = (one.detail for one in report.disruptions() if one.kind == "drain-blocked")
    budgets = sorted({name for detail in blocked for name in re.findall(r"budget (\S+) needs", detail)})
    stall = f" A real drain would never end, because of the budget {listed(budgets)}." if budgets else ""
    return f"Not quiet: {', '.join(f'{count} {kind}' for kind, count in counts.items())}.{requests}{stall}"
