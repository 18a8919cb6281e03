"""Reads one option's value, as a flag, an INI file or TOML gives it. `values` holds the options by key."""

import re
from collections.abc import Mapping
from typing import Any

from kubematrix.model.errors import InputError
from kubematrix.model.results import MOST_SHARDS
from kubematrix.model.versions import Range, parse_selectors
from kubematrix.options.flags import bare


def texts(values: Mapping[str, Any], key: str) -> list[str]:
    """A repeated option, or a setting with several lines or items."""
    value = values.get(key)
    if value is None:
        return []
    if isinstance(value, str):
        return [line.strip() for line in value.splitlines() if line.strip()]
    items = value if isinstance(value, list) else [value]
    for item in items:
        if not isinstance(item, str):
            raise InputError(f'k8s_{key} holds {item!r}, which is not text. Quote it, as in "1.30".')
    return items


def text(values: Mapping[str, Any], key: str) -> str | None:
    value = values.get(key)
    if value is not None and not isinstance(value, str):
        raise InputError(f"k8s_{key} holds {value!r}, but takes one value. Write it as text in quotes.")
    return value


def words(values: Mapping[str, Any], key: str) -> list[str]:
    return [bare(one) for one in texts(values, key)]


def switch(values: Mapping[str, Any], key: str) -> bool:
    word = bare(str(values.get(key) or "false")).lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise InputError(f"k8s_{key} is {values[key]!r}. The choices are: true, false")
    return word in ("true", "yes", "on", "1")


def factor(values: Mapping[str, Any], key: str) -> float:
    word = bare(str(1 if values.get(key) is None else values[key]))
    if not (re.fullmatch(r"\d*\.?\d+", word, re.ASCII) and 0 < float(word) <= 1000):
        raise InputError(f"--k8s-{key.replace('_', '-')} is {word!r}. Give a number above 0 and up to 1000, as in 2.5.")
    return float(word)


def count(values: Mapping[str, Any], key: str) -> int | None:
    if values.get(key) is None:
        return None
    word = bare(str(values[key]))
    if not (word.isascii() and word.isdigit() and 0 < int(word) < 10**7):
        raise InputError(f"--k8s-{key.replace('_', '-')} is {word!r}. Give a whole number, 1 or more.")
    return int(word)


def names(values: Mapping[str, Any], key: str) -> tuple[str, ...]:
    """A comma list, or a repeated option."""
    found = tuple(name for value in words(values, key) for name in _split(value))
    if values.get(key) is not None and not found:
        raise InputError(f"--k8s-{key} is empty. Name a {key} (see kubematrix list), or leave the option out.")
    return found


def _split(value: str) -> list[str]:
    """At commas and spaces, but not within brackets, which hold a test's parameters."""
    parts, depth = [""], 0
    for character in value:
        depth = max(depth + (character == "[") - (character == "]"), 0)
        if not depth and (character == "," or character.isspace()):
            parts.append("")
        else:
            parts[-1] += character
    return [part for part in parts if part]


def span(values: Mapping[str, Any], key: str) -> Range | None:
    if (word := text(values, key)) is None:
        return None
    if bare(word).count("..") != 1 or len(found := parse_selectors([bare(word)])) != 1:
        raise InputError(f"--k8s-{key} is {word!r}. Write two versions, as in 1.33..1.34.")
    assert isinstance(found[0], Range)
    return found[0]


def shard(values: Mapping[str, Any], key: str) -> tuple[int, int] | None:
    if (word := text(values, key)) is None:
        return None
    found = re.fullmatch(r"(\d{1,4})/(\d{1,4})", bare(word), re.ASCII)
    if not (found and 1 <= int(found[1]) <= int(found[2]) <= MOST_SHARDS):
        raise InputError(f"--k8s-shard is {word!r}. Write I/N, with I from 1 to N, as in 2/3.")
    return int(found[1]), int(found[2])
