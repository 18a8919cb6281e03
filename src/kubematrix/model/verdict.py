"""The rules that turn an observation into an outcome, and outcomes into an exit status."""

from kubematrix.model.behaviours import Side
from kubematrix.model.results import Outcome, Results


def judge(expected: Side, observed: Side) -> tuple[Outcome, str | None]:
    if observed == expected:
        return "pass", None
    return "fail", f"expected {expected}, but observed {observed}"


def fails_run(outcome: Outcome, strict: bool) -> bool:
    return outcome in ("fail", "error") or (strict and outcome != "pass")


def objections(results: Results) -> list[str]:
    """Why this run is not green. Exit status 0 needs an empty list."""
    found = list(results.problems)
    if not results.complete:
        found.append("the run is incomplete")
    if not results.columns:
        found.append("no version was tested")
    for column in results.sorted_columns():
        counts = results.counts(column)
        bad = [f"{count} {outcome}" for outcome, count in sorted(counts.items()) if fails_run(outcome, results.strict)]
        if bad:
            found.append(f"{column.version}: {', '.join(bad)}")
        elif not counts["pass"] and not counts["known"]:
            found.append(f"{column.version}: no behaviour ran")
    if results.strict:
        found += [f"{skipped.requested} was unavailable" for skipped in results.unavailable]
    return found
