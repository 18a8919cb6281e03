"""What opens behind the cells of a row, packed for the page.

A row's cells repeat each other from version to version, so each row is compressed whole, and the page unpacks one
only when a cell of it is opened.
"""

import base64
import re
import zlib
from collections.abc import Callable
from typing import Any

import msgspec

from kubematrix.model.results import Evidence
from kubematrix.report.inputs import LOGS_FOLDER
from kubematrix.report.matrix import Cell, Matrix, Row
from kubematrix.report.rerun import rerun_command
from kubematrix.report.states import GOOD

_PAGE_BYTES = 3_800_000
_CELL_BYTES = 950
_LAST_STEPS = 4


def pack(matrix: Matrix) -> list[str]:
    """Each row as JSON, deflated and in base64. Together they take 3.8 MB at most, or 950 bytes a cell if more."""
    logs = {c.name: c.logs for c in matrix.results.clusters if c.logs and LOGS_FOLDER.fullmatch(c.logs)}
    packed = [_pack(row, matrix, logs, _everything) for row in matrix.rows]
    excess = sum(map(len, packed)) - max(_PAGE_BYTES, _CELL_BYTES * len(matrix.cells))
    for choose in (_whole_at_changes, _titles_of_passes, _last_titles):
        for index in sorted(range(len(packed)), key=lambda index: -len(packed[index])):
            if excess <= 0:
                return packed
            smaller = _pack(matrix.rows[index], matrix, logs, choose)
            excess -= len(packed[index]) - len(smaller)
            packed[index] = smaller
    return packed


def _everything(row: Row, index: int, evidence: list[Evidence]) -> list[Evidence]:
    return evidence


def _whole_at_changes(row: Row, index: int, evidence: list[Evidence]) -> list[Evidence]:
    """A pass between two like it says the least."""
    around = {cell.state for cell in row.cells[max(index - 1, 0) : index + 2]}
    inner = len(around) == 1 and 0 < index < len(row.cells) - 1
    return _titles_of_passes(row, index, evidence) if inner else evidence


def _titles_of_passes(row: Row, index: int, evidence: list[Evidence]) -> list[Evidence]:
    return _titles(evidence) if row.cells[index].state in GOOD else evidence


def _last_titles(row: Row, index: int, evidence: list[Evidence]) -> list[Evidence]:
    return _titles(evidence[-_LAST_STEPS:])


def _titles(evidence: list[Evidence]) -> list[Evidence]:
    return [msgspec.structs.replace(entry, sent="", detail="") for entry in evidence]


def _pack(
    row: Row, matrix: Matrix, logs: dict[str, str], choose: Callable[[Row, int, list[Evidence]], list[Evidence]]
) -> str:
    behaviour, cells = row.behaviour, []
    for index, cell in enumerate(row.cells):
        details = _about(cell, matrix)
        if result := cell.result:
            evidence = choose(row, index, result.evidence)
            details |= {
                "expected": result.expected,
                "observed": result.observed,
                "reason": result.reason,
                "depth": result.depth,
                "standIns": result.stand_ins,
                "seconds": result.seconds,
                "logs": logs.get(result.cluster or ""),
                "evidence": evidence,
                "shortened": evidence != result.evidence,
            }
        cells.append(details)
    document = {
        "description": behaviour.description,
        "gate": behaviour.timeline.gate,
        "needs": behaviour.needs,
        "links": [link for link in behaviour.links if re.match(r"https?://", link)],
        "cells": cells,
    }
    return base64.b64encode(zlib.compress(msgspec.json.encode(document))).decode()


def _about(cell: Cell, matrix: Matrix) -> dict[str, Any]:
    return {
        "command": rerun_command(cell.behaviour, cell.heading.column),
        "past": [(matrix.history.runs[past.run].started[:10], past.version, past.state.key) for past in cell.past],
    }
