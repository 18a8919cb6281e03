"""A rehearsal's report, laid out for reading."""

import re
from collections import Counter

from kubematrix.output.document import Document, Item, Section, Span, advice, code
from kubematrix.output.words import counted, listed
from kubematrix.upgrade.findings import DISRUPTIVE, REMEDIES, Finding, Report, Step


def document(report: Report) -> Document:
    title = f"Upgrade {' -> '.join(report.route)}, with {counted(report.objects, 'object')}"
    stood_in = f"Our placeholder image ran in place of {', '.join(report.stand_in_images)}. Those were not tested."
    summary = [*filter(None, [report.error]), *[stood_in] * bool(report.stand_in_images)]
    sections = [*map(_step, report.steps), Section("Notes", notes=report.notes)]
    return Document("upgrade", title, _verdict(report), "good" if report.quiet else "bad", summary, sections)


def _step(step: Step) -> Section:
    items = [*map(_item, step.findings)]
    for count in step.requests:
        label = Span("requests", tone="warn" if count.failed else "good")
        cause = f", first with: {count.first_failure}" if count.failed else ""
        items.append(
            Item([label, " ", code(f"Service {count.service}")], f"{count.failed} of {count.sent} failed{cause}")
        )
    drained = f" (our drain moved {len(step.drained)} of its pods)" if step.drained else ""
    key = f"{step.part}-{step.new}".replace(" ", "-")
    return Section(f"{step.part}: {step.old} -> {step.new}{drained}", items=items, key=key)


def _item(finding: Finding) -> Item:
    label = Span(finding.kind, tone="bad" if finding.kind in DISRUPTIVE else "warn")
    return Item([label, " ", code(finding.object)], finding.detail, facts=advice(REMEDIES[finding.kind]))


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
