"""Reads and writes results.json."""

from pathlib import Path
from typing import Any

import msgspec

from kubematrix.files import read_user_text
from kubematrix.model.behaviours import Behaviour
from kubematrix.model.errors import InputError
from kubematrix.model.results import FORMAT, Column, Results
from kubematrix.model.versions import Version


def encode(results: Results) -> bytes:
    return msgspec.json.format(msgspec.json.encode(results), indent=1) + b"\n"


def load(path: Path) -> Results:
    """Takes a results file, or the directory that holds one."""
    path = path / "results.json" if path.is_dir() else path
    return from_document(read_json(path), path)


def read_json(path: Path) -> Any:
    try:
        return msgspec.json.decode(read_user_text(path))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} is cut off, or is not JSON ({error}). Copy it again, or repeat the run.") from None


def from_document(document: Any, path: Path) -> Results:
    number = document.get("format") if isinstance(document, dict) else None
    if number is not None and type(number) is not int and {"complete", "clusters", "results"} <= set(document):
        raise InputError(f"{path} has the format {number!r}, not a whole number. Use the file as it was written.")
    if type(number) is not int or number < 1:
        raise InputError(f"{path} is JSON, but not kubematrix results. Name the results.json of a report directory.")
    if number > FORMAT:
        raise InputError(f"{path} has format {number}, and this kubematrix reads up to {FORMAT}. Upgrade kubematrix.")
    try:
        return _completed(msgspec.convert(document, Results))
    except (msgspec.ValidationError, InputError) as error:
        raise InputError(f"{path} is not valid kubematrix results: {error}") from None


def schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Results)}


def _completed(results: Results) -> Results:
    """Derives what the format leaves optional, so that every view can rely on it."""
    columns = {(column.version, column.backend): column for column in results.columns}
    for cluster in results.clusters:
        column = Column(version=cluster.version, requested=cluster.requested, backend=cluster.backend)
        columns.setdefault((cluster.version, cluster.backend), column)
    rows = {behaviour.id: behaviour for behaviour in results.behaviours}
    for result in results.results:
        result.backend = result.backend or next((name for version, name in columns if version == result.version), "")
        if (result.version, result.backend) not in columns:
            column = Column(version=result.version, requested=result.version, backend=result.backend)
            columns[result.version, result.backend] = column
        if result.behaviour not in rows:
            rows[result.behaviour] = Behaviour(id=result.behaviour)
    if len(results.cells()) < len(results.results):
        raise InputError("it has two results for one cell. Merge runs with kubematrix report, not by hand.")
    for version, _ in columns:
        Version.parse(version)
    results.columns, results.behaviours = list(columns.values()), list(rows.values())
    return results
