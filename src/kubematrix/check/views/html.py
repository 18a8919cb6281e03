"""A check as one page that stands alone."""

from pathlib import Path

from kubematrix.check.results import VERDICTS, Checked
from kubematrix.check.views import span
from kubematrix.report.page import render_page

_HERE = Path(__file__).parent
_LOOKS = {
    "accepted": ("good", "stored as written"),
    "warned": ("warn", "stored, with a warning"),
    "dropped": ("odd", "stored, but a field is silently lost"),
    "rejected": ("bad", "refused"),
    "not-served": ("bad", "the version has no such API"),
}


def render(checked: Checked) -> str:
    rows = sorted(checked.rows(), key=lambda row: -VERDICTS.index(row.verdict))
    return render_page(
        _HERE / "check.html",
        styles=[_HERE / "check.css"],
        checked=checked,
        troubled=[row for row in rows if row.verdict != "accepted"],
        accepted=[row for row in rows if row.verdict == "accepted"],
        looks=_LOOKS,
        span=span,
    )
