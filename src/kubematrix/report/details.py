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
from kubematrix.report.explanation import explain
from kubematrix.report.matrix import Cell, Matrix, Row
from kubematrix.report.rerun import rerun_command
from kubematrix.report.search import kep_of
from kubematrix.report.states import BAD, GOOD

_PAGE_BYTES = 6_000_000
_LAST_STEPS = 4


def pack(matrix: Matrix) -> list[str]:
    """Each row as JSON, deflated and in base64. Evidence is shortened until together they take 6 MB at most."""
    packed = [_pack(row, matrix, _everything) for row in matrix.rows]
    excess = sum(map(len, packed)) - _PAGE_BYTES
    for choose in (_whole_at_changes, _titles_of_passes, _last_titles_unless_red, _last_titles):
        for index in sorted(range(len(packed)), key=lambda index: -len(packed[index])):
            if excess <= 0:
                return packed
            smaller = _pack(matrix.rows[index], matrix, choose)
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


def _last_titles_unless_red(row: Row, index: int, evidence: list[Evidence]) -> list[Evidence]:
    return evidence if row.cells[index].state in BAD else _last_titles(row, index, evidence)


def _last_titles(row: Row, index: int, evidence: list[Evidence]) -> list[Evidence]:
    return _titles(evidence[-_LAST_STEPS:])


def _titles(evidence: list[Evidence]) -> list[Evidence]:
    return [msgspec.structs.replace(entry, sent="", detail="") for entry in evidence]


def _pack(row: Row, matrix: Matrix, choose: Callable[[Row, int, list[Evidence]], list[Evidence]]) -> str:
    behaviour, cells = row.behaviour, []
    for index, cell in enumerate(row.cells):
        details = _about(cell, matrix)
        if result := cell.result:
            evidence = choose(row, index, result.evidence)
            details |= {
                "expected": result.expected,
                "observed": result.observed,
                "sentence": explain(result),
                "reason": result.reason if result.outcome in ("fail", "known") else None,
                "depth": result.depth,
                "standIns": result.stand_ins,
                "seconds": result.seconds,
                "cluster": result.cluster,
                "evidence": evidence,
                "shortened": evidence != result.evidence,
            }
        cells.append(details)
    document = {
        "description": behaviour.description,
        "gate": behaviour.timeline.gate,
        "alsoGates": behaviour.timeline.also_gates,
        "remedy": behaviour.remedy,
        "unverified": behaviour.unverified,
        "tags": behaviour.tags,
        "needs": behaviour.needs,
        "links": [(link, kep_of(link)) for link in behaviour.links if re.match(r"https?://", link)],
        "cells": cells,
    }
    return base64.b64encode(zlib.compress(msgspec.json.encode(document))).decode()


def _about(cell: Cell, matrix: Matrix) -> dict[str, Any]:
    return {
        "command": rerun_command(cell.behaviour, cell.heading.column),
        "past": [(matrix.history.runs[past.run].started[:10], past.version, past.state.key) for past in cell.past],
    }
