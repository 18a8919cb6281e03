"""Reads a stream of JSON values, with their lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kubematrix.manifests.documents import MAX_DEPTH, Document, Lines, Unreadable, json_number, too_deep

_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[{}\[\]\n]|[^\s{}\[\],:"]+')
_NEXT_VALUE = re.compile(r"\S")


def parse(text: str) -> Iterator[Document | Unreadable]:
    """Stops at the first fault, as nothing marks where the next value begins."""
    decoder = json.JSONDecoder(parse_float=_number, parse_constant=_number)
    end, line = 0, 1
    while found := _NEXT_VALUE.search(text, end):
        start = found.start()
        line += text.count("\n", end, start)
        try:
            value, end = decoder.raw_decode(text, start)
            yield _locate(value, text[start:end], line)
        except Unreadable as problem:
            yield problem
        except json.JSONDecodeError as error:
            yield Unreadable(error.lineno, f"not valid JSON: {error.msg.removesuffix(' at')}, at column {error.colno}.")
            return
        except (ValueError, RecursionError) as error:
            yield too_deep(line) if isinstance(error, RecursionError) else Unreadable(line, "a number is out of range")
            return
        line += text.count("\n", start, end)


def _number(text: str) -> int | float:
    return json_number(float(text))


def _locate(value: Any, text: str, line: int) -> Document:
    """`text` is known to be valid, so its tokens alone show the structure."""
    document = Document(line, value, None)
    top: dict[str | int, tuple[int, Lines]] = {}
    stack = [(top, False)]
    key: tuple[str, int] | None = None
    for match in _TOKEN.finditer(text):
        token = match[0]
        lines, in_object = stack[-1]
        if token == "\n":
            line += 1
        elif token in ("}", "]"):
            stack.pop()
        elif in_object and key is None:
            key = json.loads(token) if "\\" in token else token[1:-1], line
            if key[0] in lines:
                document.repeated_keys.append((line, key[0]))
        else:
            within: Lines = {} if token in ("{", "[") else None
            lines[key[0] if key else len(lines)] = key[1] if key else line, within
            key = None
            if within is not None:
                stack.append((within, token == "{"))
                if len(stack) - 1 > MAX_DEPTH:
                    raise too_deep(line)
    document.lines = top[0][1]
    return document
