"""What a cell looks like. Every view uses the same words and symbols."""

from collections.abc import Iterable
from typing import NamedTuple

from kubematrix.model.behaviours import Timeline
from kubematrix.model.results import Column, Result
from kubematrix.model.versions import Version


class State(NamedTuple):
    key: str
    symbol: str
    emoji: str
    tone: str
    """A class of base.css."""
    word: str
    meaning: str


PRESENT = State("present", "✓", "✅", "good", "present", "there, as expected")
ABSENT = State("absent", "○", "⚪", "quiet", "absent", "not there, as expected")
OFF = State("off", "◐", "🔒", "info", "off", "absent as expected: its feature gate is off")
FAIL = State("fail", "✕", "❌", "bad", "fail", "not what this version should do")
KNOWN = State("known", "▲", "🐞", "warn", "known", "fails as a listed upstream bug does")
NOT_RUN = State("not-run", "⊘", "⏭️", "quiet", "not run", "the cluster lacks something that the test needs")
ERROR = State("error", "!", "💥", "odd", "error", "the harness or the cluster broke: no verdict")
MISSING = State("missing", "?", "❔", "quiet", "no result", "the run did not reach it")
STATES = (PRESENT, ABSENT, OFF, FAIL, KNOWN, NOT_RUN, ERROR, MISSING)
GOOD = (PRESENT, ABSENT, OFF)
BAD = (FAIL, ERROR)
_BY_KEY = {state.key: state for state in STATES}


class Caveat(NamedTuple):
    """What a cell's verdict doesn't reach."""

    symbol: str
    word: str
    meaning: str


API_ONLY = Caveat("*", "API only", "only the API server's replies were seen, and no other component's work")
STAND_IN = Caveat("+", "stand-in", "something of ours took the place of a real part, and the cell says nothing of that")
CAVEATS = (API_ONLY, STAND_IN)


def caveats_of(result: Result | None) -> list[Caveat]:
    if result is None:
        return []
    stood_in = result.stand_ins and result.outcome not in ("not-run", "error")
    return [*[API_ONLY] * (result.depth == "api"), *[STAND_IN] * bool(stood_in)]


def state_of(result: Result | None, timeline: Timeline, column: Column) -> State:
    if result is None:
        return MISSING
    if result.outcome != "pass":
        return _BY_KEY[result.outcome]
    if result.observed != "absent":
        return PRESENT
    gated = timeline.gate or any(column.gates.get(gate) is False for gate in timeline.also_gates)
    return OFF if gated and timeline.stage(Version.parse(column.version)) != "absent" else ABSENT


def worst(states: Iterable[State]) -> State:
    """One state for several cells. PRESENT stands for any pass."""
    found = set(states)
    if found.intersection(GOOD):
        found.add(PRESENT)
    return next((state for state in (FAIL, ERROR, KNOWN, PRESENT, NOT_RUN) if state in found), MISSING)
