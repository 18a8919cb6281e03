"""What the YAML and JSON parsers both produce, and the limits that both keep."""

import math
from dataclasses import dataclass, field
from typing import Any, TypeAlias

MIB = 2**20
MAX_FILE_BYTES = 256 * MIB
MEMORY_PER_BYTE = 50
"""What a byte of input takes once it is parsed, with its lines and some room to work in."""
MAX_DEPTH = 200
MAX_ALIAS_BYTES = 32 * MIB
"""What aliases may add to a file, beyond ten times its own size."""

Lines: TypeAlias = "dict[str | int, tuple[int, Lines]] | None"
"""For each key or index of a value: its line, and the lines within it."""


class Unreadable(Exception):
    def __init__(self, line: int | None, cause: str) -> None:
        super().__init__(cause)
        self.line, self.cause = line, cause


class TooLarge(Unreadable):
    pass


@dataclass
class Document:
    line: int
    value: Any
    lines: Lines
    repeated_keys: list[tuple[int, str]] = field(default_factory=list)
    """The line and name of each key that replaced an earlier one of the same mapping."""


def too_deep(line: int) -> Unreadable:
    return Unreadable(line, f"the nesting is deeper than the limit of {MAX_DEPTH} levels")


def json_number(number: float) -> int | float:
    """Go writes 2.0 as 2, so kubectl accepts it for a whole number."""
    if not math.isfinite(number):
        raise ValueError(f"JSON has no number {number}. Quote the value to make it text.")
    return int(number) if number.is_integer() and abs(number) < 1e21 else number
