"""Turns the words on the command line into sides: stored ones, and those that a cluster must tell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from kubematrix.backends.base import Backend
from kubematrix.catalogue.selection import select
from kubematrix.diff.model import FORMAT, Diff, Seen, Side
from kubematrix.model.behaviours import tags_of
from kubematrix.model.errors import InputError
from kubematrix.model.results import Column, Results
from kubematrix.model.versions import Version, parse_testable
from kubematrix.options.settings import backend_for
from kubematrix.options.values import Options
from kubematrix.report import store
from kubematrix.report.states import caveats_of

_FORMS = "a version (1.34), existing, existing:CONTEXT, binaries, or a stored results.json or diff.json"


@dataclass
class Live:
    side: Side
    backend: Backend


def read(word: str, options: dict[str, Any]) -> Live | Side:
    return source_of(word, Options.parse(options))


def source_of(word: str, options: Options, *, with_nodes: bool = True) -> Live | Side:
    """Each side takes the options that concern it."""
    name, _, context = word.partition(":")
    plain = replace(options, binaries=None, context=None)
    if name == "existing":
        return _live(backend_for(replace(plain, backend="existing", context=context or options.context)))
    if word == "binaries":
        if not options.binaries:
            raise InputError("the side 'binaries' needs their directory. Name it with --k8s-binaries.")
        return _live(backend_for(replace(plain, backend="native", binaries=options.binaries)))
    if not _is_version(word):
        return _stored_side(word)
    if options.backend == "existing":
        raise InputError(f"to compare your own cluster, name it as a side: kubematrix diff {word} existing")
    wanted = parse_testable(word)
    backend = backend_for(plain, with_nodes=with_nodes)
    return Live(Side(version=str(backend.resolve(wanted)), backend=backend.name), backend)


def both_sides_of(word: str) -> list[Side]:
    sides = [] if _is_version(word) or not _exists(word) else stored_sides(Path(word))
    if len(sides) != 2:
        raise InputError("name two sides, as in: kubematrix diff 1.33 1.34. Or name one file that holds exactly two.")
    return sides


def file_of(word: str) -> Path | None:
    """The file or directory from which a side is read, if it is a stored one."""
    live = word == "binaries" or word.partition(":")[0] == "existing" or _is_version(word)
    return None if live else Path(_file_and_choice(word)[0])


def stored_sides(path: Path) -> list[Side]:
    if path.is_dir():
        path /= "diff.json" if (path / "diff.json").exists() else "results.json"
    document = store.read_json(path)
    if not (isinstance(document, dict) and "changes" in document):
        results = store.from_document(document, path)
        return [side_of(results, column) for column in results.sorted_columns()]
    if isinstance(number := document.get("format"), int) and number > FORMAT:
        raise InputError(f"{path} has format {number}, and this kubematrix reads up to {FORMAT}. Upgrade kubematrix.")
    try:
        diff = msgspec.convert(document, Diff)
        for side in (diff.before, diff.after):
            Version.parse(side.version)
    except (msgspec.ValidationError, InputError) as error:
        raise InputError(f"{path} is not a valid kubematrix diff: {error}") from None
    return [diff.before, diff.after]


def side_of(results: Results, column: Column) -> Side:
    rows = {row.id: row for row in results.behaviours}
    seen = {
        cell.behaviour: Seen(
            outcome=cell.outcome,
            observed=cell.observed,
            reason=cell.reason,
            must=rows[cell.behaviour].must,
            breaking=rows[cell.behaviour].breaking,
            tags=rows[cell.behaviour].tags,
            remedy=rows[cell.behaviour].remedy,
            caveats=[caveat.word for caveat in caveats_of(cell)],
        )
        for cell in results.results
        if (cell.version, cell.backend) == (column.version, column.backend)
    }
    problems = results.problems + ["its run is incomplete"] * (not results.complete)
    problems += [line for line in results.missing_shards() if line not in problems]
    if errors := [id for id, one in seen.items() if one.outcome == "error"]:
        problems.append(f"{len(errors)} of its behaviours ended in an error")
    elif all(one.outcome == "not-run" for one in seen.values()):
        problems.append("no behaviour ran")
    return Side(version=column.version, backend=column.backend, behaviours=seen, problems=problems)


def narrow(side: Side, patterns: list[str], tags: Sequence[str] = ()) -> None:
    """Keeps those of a stored side's behaviours that --k8s-behaviour and --k8s-tag name."""
    if seen := side.behaviours:
        tags_by_id = {id: tags_of(id, one.breaking, one.tags) for id, one in seen.items()}  # 0.1.0 stored none
        chosen = select(tags_by_id, " ".join(patterns).replace(",", " ").split(), tags)
        side.behaviours = {id: one for id, one in seen.items() if id in chosen}


def _stored_side(word: str) -> Side:
    """FILE, or FILE@VERSION, or FILE@VERSION/BACKEND, or FILE@before and FILE@after."""
    file, choice = _file_and_choice(word)
    if not _exists(file):
        raise InputError(f"{word!r} is neither a version nor a file. A side is {_FORMS}.")
    sides = chosen = stored_sides(Path(file))
    if choice in ("before", "after") and len(sides) == 2:
        chosen = [sides[choice == "after"]]
    elif choice:
        version, _, backend = choice.partition("/")
        wanted = Version.parse(version)
        chosen = [s for s in sides if wanted.covers(Version.parse(s.version)) and backend in ("", s.backend)]
    if len(chosen) != 1:
        names = [f"{side.version}/{side.backend}" for side in sides]
        if not names:
            raise InputError(f"{file} holds no version. Repeat its run.")
        example = names[-1] if len(set(names)) == len(names) else "after"
        raise InputError(f"{file} holds {', '.join(names)}. Choose one of them, as in {file}@{example}")
    if snapshot := chosen[0].snapshot:
        snapshot.metrics_checked = False  # that was against its partner of the time
    return chosen[0]


def _file_and_choice(word: str) -> tuple[str, str]:
    file, at, choice = word.rpartition("@")
    return (file, choice) if at and not _exists(word) else (word, "")


def _live(backend: Backend) -> Live:
    side = Side(version=str(backend.own_version()), backend=backend.name, context=backend.options.context or "")
    return Live(side, backend)


def _is_version(word: str) -> bool:
    """A directory named as a version is written ./1.34."""
    try:
        Version.parse(word)
    except InputError:
        return False
    return not word.endswith(".json")


def _exists(word: str) -> bool:
    try:
        return bool(word) and Path(word).exists()
    except OSError:
        return False
