"""A check as GitHub's Markdown, for a job summary or a pull request."""

from kubematrix.check.results import Checked, Row, Verdict
from kubematrix.check.views import span, telling_rows
from kubematrix.report.markdown import bullets, code, table, text
from kubematrix.report.matrix import counted

_MARKS: dict[Verdict, str] = {"accepted": "✅", "warned": "⚠️", "dropped": "✂️", "rejected": "❌", "not-served": "🚫"}
_LISTED = 200


def render(checked: Checked) -> str:
    rows, hidden = telling_rows(checked)
    blocks = [f"## {'❌' if checked.status else '✅'} Manifests: {text(checked.headline())}"]
    blocks += [bullets([code(problem) for problem in checked.problems()])]
    blocks += [bullets([f"{text(version)}: {checked.tally(version)}" for version in checked.versions])]
    if rows:
        blocks += [table(["object", *map(text, checked.versions)], (_cells(row, checked) for row in rows[:_LISTED]))]
    if len(rows) > _LISTED:
        blocks += [f"The table leaves out {counted(len(rows) - _LISTED, 'object')} with findings."]
    if hidden:
        blocks += [f"{counted(hidden, 'object')} had no finding."]
    findings = [
        f"{code(f'{row.first.file}:{finding.line}')} {code(row.first.title)} **{finding.verdict}** on "
        f"{text(span(versions, checked.versions))}: {code(finding.field) + ': ' if finding.field else ''}"
        f"{text(finding.message)}"
        for row in rows
        for finding, versions in row.findings().items()
    ]
    if findings:
        blocks += ["### Findings", bullets(findings, _LISTED)]
    if notes := [*checked.notes, *(f"skipped {remark}" for remark in checked.skipped)]:
        blocks += ["### Notes", bullets([text(note) for note in notes])]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _cells(row: Row, checked: Checked) -> list[str]:
    entries = (row.cells.get(version) for version in checked.versions)
    return [code(row.first.title), *(f"{_MARKS[e.verdict]} {e.verdict}" if e else "-" for e in entries)]
