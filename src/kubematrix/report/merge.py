"""Merges the results of separate runs into one matrix."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from kubematrix.model.behaviours import Behaviour
from kubematrix.model.results import FORMAT, Column, Result, Results
from kubematrix.model.versions import Version
from kubematrix.report.order import merged_order

_BEST_FIRST = ("not-run", "pass", "known", "error", "fail")


class Part(NamedTuple):
    name: str
    """What the user calls it: its path."""
    results: Results


def merge(parts: Sequence[Part]) -> Results:
    """The same whatever the order of the parts. Where they disagree, the worse cell stands and the run fails."""
    parts = _distinct(Part(name, _without_lost_shards(run)) for name, run in parts)
    if len(parts) == 1:
        return _with_lost_shards(msgspec.json.decode(msgspec.json.encode(parts[0].results), type=Results))
    runs = [part.results for part in parts]
    merged = Results(
        format=FORMAT,
        complete=all(run.complete for run in runs),
        clusters=[],
        results=[],
        strict=any(run.strict for run in runs),
        started=next((run.started for run in runs if run.started), ""),
        kubematrix=", ".join(sorted({run.kubematrix for run in runs} - {""})),
        coverage=sorted({figure for run in runs for figure in run.coverage}, key=lambda figure: figure.after),
        shards=list(dict.fromkeys(shard for run in runs for shard in run.shards)),
    )
    for name, run in parts:
        if not run.complete:
            versions = ", ".join(column.version for column in run.sorted_columns())
            merged.problems.append(f"{name} is incomplete: its run{versions and ' of '}{versions} did not finish")
        elif not run.columns:
            merged.problems.append(f"{name} tested no version")
        merged.problems += [f"{name}: {problem}" for problem in run.problems]
        merged.notes += [note for note in run.notes if note not in merged.notes]
    _add_columns(merged, parts)
    _add_rows(merged, parts)
    _add_cells(merged, parts)
    _name_gaps(merged, parts)
    return _with_lost_shards(merged)


def start_time(results: Results) -> float:
    """Seconds since 1970, or 0 for results that don't say."""
    try:
        moment = datetime.datetime.fromisoformat(results.started)
    except ValueError:
        return 0.0
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()


def tested(results: Results, wanted: Version) -> bool:
    return any(wanted.covers(Version.parse(column.version)) for column in results.columns)


def _with_lost_shards(merged: Results) -> Results:
    if lost := merged.missing_shards():
        merged.problems += lost + ["its run is incomplete"] * (not merged.complete and not merged.problems)
        merged.complete = False
    return merged


def _without_lost_shards(run: Results) -> Results:
    """Undoes that for an earlier merge, as this one may bring them."""
    lost = run.missing_shards()
    others = [problem for problem in run.problems if problem not in lost]
    return run if others == run.problems else replace(run, problems=others, complete=not others)


def _distinct(parts: Iterable[Part]) -> list[Part]:
    """Oldest first. A copy of another part says nothing new."""
    distinct: list[Part] = []
    for part in sorted(parts, key=lambda part: (start_time(part.results), part.name)):
        if all(part.results != other.results for other in distinct):
            distinct.append(part)
    return distinct


def _add_columns(merged: Results, parts: list[Part]) -> None:
    first: dict[tuple[str, str], tuple[str, Column]] = {}
    for name, run in parts:
        for column in run.columns:
            earlier_name, earlier = first.setdefault((column.version, column.backend), (name, column))
            if replace(column, requested=earlier.requested) != earlier:
                merged.problems.append(
                    f"conflict: {earlier_name} and {name} ran {column.version} on {column.backend} with different "
                    "gates, flags or node versions. Give each its own report"
                )
    merged.columns = [column for _, column in first.values()]
    merged.columns = merged.sorted_columns()


def _add_rows(merged: Results, parts: list[Part]) -> None:
    rows: dict[str, Behaviour] = {}
    for name, run in parts:
        for row in run.behaviours:
            earlier = rows.get(row.id)
            if earlier and row == Behaviour(id=row.id):  # a file that leaves the description out
                continue
            if earlier and earlier != Behaviour(id=row.id) and earlier.timeline != row.timeline:
                merged.notes.append(f"{name} declares another timeline for {row.id} than an earlier run did")
            rows[row.id] = row
    merged.behaviours = [rows[id] for id in merged_order(run.behaviours for _, run in parts)]


def _add_cells(merged: Results, parts: list[Part]) -> None:
    candidates: dict[tuple[str, str, str], list[tuple[str, Result]]] = defaultdict(list)
    previous_start = offset = 0.0
    for name, run in parts:
        # Runs keep their overlap in time, but the idle time between them is left out.
        offset = min(offset + start_time(run) - previous_start, merged.seconds)
        previous_start = start_time(run)
        merged.seconds = round(max(merged.seconds, offset + run.seconds), 2)
        for cluster in run.clusters:
            stopped = None if cluster.stopped is None else round(cluster.stopped + offset, 2)
            merged.clusters.append(replace(cluster, started=round(cluster.started + offset, 2), stopped=stopped))
        for result in run.results:
            moved = replace(result, started=round(result.started + offset, 2))
            candidates[result.behaviour, result.version, result.backend].append((name, moved))
    for (behaviour, version, _), found in sorted(candidates.items()):
        verdicts = {(r.outcome, r.observed): name for name, r in found if r.outcome != "not-run"}
        if len(verdicts) > 1:
            sides = [f"{outcome}{f' ({side})' if side else ''} in {name}" for (outcome, side), name in verdicts.items()]
            merged.problems.append(f"conflict: {behaviour} on {version} is {', but '.join(sides)}")
        merged.results.append(max((r for _, r in reversed(found)), key=lambda r: _BEST_FIRST.index(r.outcome)))


def _name_gaps(merged: Results, parts: list[Part]) -> None:
    skipped = {entry.requested: entry for _, run in parts for entry in run.unavailable}
    had = {name for c in merged.columns for name in (c.requested, c.version, str(Version.parse(c.version).line))}
    merged.unavailable = [entry for requested, entry in sorted(skipped.items()) if requested not in had]
    for column in merged.columns:
        if lacking := len(merged.behaviours) - merged.counts(column).total():
            gap = f"{column.version} on {column.backend} has no result for {lacking} of the behaviours"
            (merged.problems if merged.strict else merged.notes).append(gap)
