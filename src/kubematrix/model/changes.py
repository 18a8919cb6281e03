"""What changed for a behaviour from one cluster to another, and whether that can break users. Every view asks here."""

from typing import Literal, NamedTuple

from kubematrix.model.behaviours import Side
from kubematrix.model.results import Outcome


class Sighting(NamedTuple):
    """A behaviour on one cluster."""

    outcome: Outcome
    observed: Side | None

    @property
    def is_verdict(self) -> bool:
        """Without one on both sides there is a gap, and never a change."""
        return self.outcome not in ("not-run", "error")

    def __str__(self) -> str:
        outcome = {"known": "a known bug", "fail": "a failure"}.get(self.outcome)
        return f"{self.observed} ({outcome})" if self.observed and outcome else self.observed or outcome or "pass"


class Shift(NamedTuple):
    kind: Literal["removed", "changed", "added"]
    breaking: bool


def shift_between(old: Sighting, new: Sighting, *, arrival_breaks: bool) -> Shift | None:
    """For two verdicts. `arrival_breaks` is the behaviour's own `breaking`. Any other breaks users when it goes."""
    if (old.observed or old.outcome) == (new.observed or new.outcome):
        return None
    arrives = new.observed == "present"
    return Shift(
        "changed" if None in (old.observed, new.observed) else "added" if arrives else "removed",
        breaking=new.outcome != "pass" or (arrives if arrival_breaks else old.observed == "present"),
    )


def retires_gates(behaviour_id: str) -> bool:
    """Each release retires dozens of gates that hardly anyone sets, so these are counted apart."""
    return behaviour_id.startswith("components/gates-")


def summary(changes: int, breaking: int, retired_gates: int) -> str:
    if not changes:
        return "No change"
    words = f"{changes} change{'s' * (changes != 1)}, of which {breaking or 'none'} can break users"
    return f"{words}, and {retired_gates} only those who set a retired gate" if retired_gates else words
