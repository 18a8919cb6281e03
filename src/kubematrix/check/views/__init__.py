"""The views of a check. Each module has `render(checked)`."""

from kubematrix.check.results import Checked, Row

_ROWS_WORTH_LISTING = 30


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
