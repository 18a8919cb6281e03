"""Small helpers for sentences, and for text that is not ours."""

import re
from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def printable(text: str) -> str:
    """Text from a cluster or a user, without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", "?", text)


def one_line(text: str) -> str:
    """Such text within a line of ours, where it must not begin another."""
    return printable(re.sub(r"\r?\n", " ", text))
