"""The run's answer as a small picture for a README."""

from html import escape

from kubematrix.model.results import Results
from kubematrix.model.versions import Version
from kubematrix.report.matrix import Matrix
from kubematrix.report.states import KNOWN

_GREEN, _AMBER, _RED = "#1a7f37", "#9a6700", "#cf222e"


def render(results: Results) -> str:
    matrix = Matrix(results)
    label = f"kubernetes {_span(results)}".strip()
    message, colour = _message(matrix)
    left, right = _width(label), _width(message)
    title = escape(f"{label}: {message}")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" aria-label="{title}">'
        f"<title>{title}</title>"
        f'<rect width="{left + right}" height="20" rx="3" fill="{colour}"/>'
        f'<path d="M3 0H{left}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444c56"/>'
        '<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">'
        f'<text x="6" y="14" textLength="{left - 12}">{escape(label)}</text>'
        f'<text x="{left + 6}" y="14" textLength="{right - 12}">{escape(message)}</text>'
        "</g></svg>\n"
    )


def _span(results: Results) -> str:
    """A range only where every minor in it was tested."""
    minors = sorted({Version.parse(column.version).line for column in results.columns})
    if len(minors) > 2 and minors[-1].minor - minors[0].minor == len(minors) - 1:
        return f"{minors[0]} to {minors[-1]}"
    return ", ".join(map(str, minors)) if len(minors) <= 3 else f"({len(minors)} minors)"


def _message(matrix: Matrix) -> tuple[str, str]:
    if matrix.failures:
        return f"{len(matrix.failures)} failing", _RED
    if matrix.objections:
        return "not passing" if matrix.results.complete else "incomplete", _RED
    words = [f"{sum(heading.passes for heading in matrix.headings)} pass"]
    words += [f"{matrix.states[KNOWN]} known"] * bool(matrix.states[KNOWN])
    words += ["partial"] * any([*matrix.results.missing_shards(), *(heading.partial for heading in matrix.headings)])
    return ", ".join(words), _GREEN if len(words) == 1 else _AMBER


def _width(words: str) -> int:
    # An estimate. `textLength` fits the text to it, whatever the font.
    return 12 + round(sum(3.8 if letter in " ,.ilt()fr" else 6.9 for letter in words))
