"""A rehearsal's report, for a terminal."""

from collections import Counter

from kubematrix.report.matrix import counted
from kubematrix.report.terminal import one_line
from kubematrix.upgrade.findings import Report, Step


def as_text(report: Report) -> str:
    lines = [f"Upgrade {' -> '.join(report.route)}, with {counted(report.objects, 'object')}"]
    if report.stand_in_images:
        lines.append(f"Our stand-in ran in place of {', '.join(report.stand_in_images)}. Those were not tested.")
    lines += report.notes
    for step in report.steps:
        lines += ["", *_step(step)]
    lines += ["", *_verdict(report).splitlines()]
    return "\n".join(map(one_line, lines))


def _step(step: Step) -> list[str]:
    drained = f" (our drain moved {len(step.drained)} of its pods)" if step.drained else ""
    lines = [f"{step.part}: {step.old} -> {step.new}{drained}"]
    lines += [f"  {finding.kind:14}{finding.object}: {finding.detail}" for finding in step.findings]
    for count in step.requests:
        cause = f", first with: {count.first_failure}" if count.failed else ""
        lines.append(f"  {'requests':14}Service {count.service}: {count.failed} of {count.sent} failed{cause}")
    return lines


def _verdict(report: Report) -> str:
    if report.error:
        return f"The rehearsal broke off while {report.error}"
    failed = sum(count.failed for step in report.steps for count in step.requests)
    requests = f" Failed requests: {failed}." if failed else ""
    if report.quiet:
        return f"Quiet: nothing was lost, rolled or restarted.{requests}"
    counts = Counter(finding.kind for finding in report.disruptions())
    return f"Not quiet: {', '.join(f'{count} {kind}' for kind, count in counts.items())}.{requests}"
