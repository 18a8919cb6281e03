"""The matrix as one self-contained page."""

from collections.abc import Sequence
from html import escape

from kubematrix.model.results import Results
from kubematrix.model.verdict import objections
from kubematrix.report.terminal import cell_text


def render(results: Results, baselines: Sequence[Results] = ()) -> str:
    columns, cells = results.sorted_columns(), results.cells()
    head = "".join(f"<th>{escape(column.version)}</th>" for column in columns)
    rows = "".join(
        f"<tr><th>{escape(row.id)}</th>"
        + "".join(f"<td>{escape(cell_text(cells.get((row.id, c.version, c.backend))))}</td>" for c in columns)
        + "</tr>"
        for row in results.behaviours
    )
    answer = escape("; ".join(objections(results)) or "Nothing is wrong")
    table = f"<table><tr><th>{head}</tr>{rows}</table>"
    return f"<!doctype html><meta charset=utf-8><title>kubematrix</title><h1>{answer}</h1>{table}"
