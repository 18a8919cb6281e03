"""What a cell looks like. Every view uses the same words and symbols."""

from typing import NamedTuple

from kubematrix.model.behaviours import Timeline
from kubematrix.model.results import Column, Result
from kubematrix.model.versions import Version


class State(NamedTuple):
    key: str
    symbol: str
    emoji: str
    word: str
    meaning: str


PRESENT = State("present", "✓", "✅", "present", "the whole effect was seen, as expected")
ABSENT = State("absent", "○", "⚪", "absent", "not there, as expected")
OFF = State("off", "◐", "🔒", "off", "absent as expected: its feature gate is off")
FAIL = State("fail", "✕", "❌", "fail", "not what this version should do")
KNOWN = State("known", "▲", "🐞", "known", "fails as a listed upstream bug does")
NOT_RUN = State("not-run", "⊘", "⏭️", "not run", "the cluster lacks something that the test needs")
ERROR = State("error", "!", "💥", "error", "the harness or the cluster broke: no verdict")
MISSING = State("missing", "?", "❔", "no result", "the run did not reach it")
STATES = (PRESENT, ABSENT, OFF, FAIL, KNOWN, NOT_RUN, ERROR, MISSING)
GOOD = (PRESENT, ABSENT, OFF)
BAD = (FAIL, ERROR)
_BY_KEY = {state.key: state for state in STATES}


def state_of(result: Result | None, timeline: Timeline, column: Column) -> State:
    if result is None:
        return MISSING
    if result.outcome != "pass":
        return _BY_KEY[result.outcome]
    if result.observed != "absent":
        return PRESENT
    gated = timeline.gate or any(column.gates.get(gate) is False for gate in timeline.also_gates)
    return OFF if gated and timeline.stage(Version.parse(column.version)) != "absent" else ABSENT
