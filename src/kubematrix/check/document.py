"""A check, laid out for reading. Each finding begins with FILE:LINE."""

from kubematrix.check.remedies import remedy_of
from kubematrix.check.results import Checked, Entry, Finding, Row, Verdict
from kubematrix.output.document import Document, Item, Line, Section, Span, Table, Tone, advice, code
from kubematrix.output.words import counted

_LOOKS: dict[Verdict, tuple[Tone, str]] = {
    "accepted": ("good", "stored as written"),
    "warned": ("warn", "stored, with a warning"),
    "dropped": ("odd", "stored, but a field is silently lost"),
    "rejected": ("bad", "refused, or stored but unable to work"),
    "not-served": ("bad", "the version has no such API"),
}
_ROWS_WORTH_LISTING = 30
_SKIPPED_LISTED = 10


def document(checked: Checked) -> Document:
    rows, hidden = telling_rows(checked)
    findings = [
        _item(row, finding, span(versions, checked.versions), _key(row, number))
        for row in rows
        for number, (finding, versions) in enumerate(row.findings().items())
    ]
    seen = {entry.verdict for entry in checked.objects} - {"accepted"}
    legend = [f"{verdict}: {meaning}" for verdict, (_, meaning) in _LOOKS.items() if verdict in seen]
    accepted = _table([row for row in checked.rows() if hidden and row.verdict == "accepted"], checked.versions)
    without = [f"and {counted(hidden, 'object')} with no finding"] if hidden else []
    skipped = [f"skipped {remark}" for remark in checked.skipped[:_SKIPPED_LISTED]]
    if len(checked.skipped) > _SKIPPED_LISTED:
        skipped.append(f"skipped {len(checked.skipped) - _SKIPPED_LISTED} more, which --json lists")
    ignored = (f"{one.object.title}: {one.finding} ({one.reason})" for one in checked.ignored)
    return Document(
        "check",
        "Manifests",
        checked.headline(),
        "bad" if checked.status else "warn" if checked.unread else "good",
        [*checked.problems(), *(f"{version}: {checked.tally(version)}" for version in checked.versions)],
        [
            Section(table=_table(rows, checked.versions), notes=legend),
            Section("Accepted everywhere", accepted, notes=without, minor=True),
            Section("Findings", items=findings),
            Section("Ignored", notes=[*dict.fromkeys(ignored), *checked.stale_ignores]),
            Section("Notes", notes=[*checked.notes, *skipped]),
        ],
    )


def telling_rows(checked: Checked) -> tuple[list[Row], int]:
    """The rows to show, and how many are left out. Of many objects, those that every version accepts are."""
    rows = checked.rows()
    if len(rows) <= _ROWS_WORTH_LISTING:
        return rows, 0
    shown = [row for row in rows if row.verdict != "accepted"]
    return shown, len(rows) - len(shown)


def span(some: list[str], versions: list[str]) -> str:
    """Versions in few words: neighbouring columns become a range."""
    first = versions.index(some[0])
    if len(some) > 2 and some == versions[first : first + len(some)]:
        return f"{some[0]} to {some[-1]}"
    return ", ".join(some)


def _key(row: Row, number: int) -> str:
    return f"finding-{row.first.index + 1}-{number + 1}"


def _item(row: Row, finding: Finding, versions: str, key: str) -> Item:
    place, within = f"{row.first.file}:{finding.line}", f" of {row.first.origin}" if row.first.origin else ""
    said: Line = [code(finding.field), f": {finding.message}"] if finding.field else finding.message
    return Item(
        [code(place), ": ", code(row.first.title), within, ": ", _label(finding.verdict), f" on {versions}"],
        details=[said],
        facts=advice(remedy_of(finding), finding.gate, finding.behaviour),
        key=key,
    )


def _table(rows: list[Row], versions: list[str]) -> Table | None:
    def cells(row: Row) -> list[Line]:
        keys = {finding: _key(row, number) for number, finding in enumerate(row.findings())}
        verdicts = (_verdict(row.cells[v], keys) if v in row.cells else "not checked" for v in versions)
        return [code(row.first.title), *verdicts, code(row.first.ref.place)]

    return Table(["object", *versions, "file"], [cells(row) for row in rows]) if rows else None


def _verdict(entry: Entry, keys: dict[Finding, str]) -> Span:
    """It leads to the finding that decided it."""
    decisive = (keys[finding] for finding in entry.details if finding.verdict == entry.verdict)
    return _label(entry.verdict)._replace(section=next(decisive, ""))


def _label(verdict: Verdict) -> Span:
    return Span(verdict, tone=_LOOKS[verdict][0])
