"""Builds values and their lines from libyaml's events, by the rules of kubectl's YAML library."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from kubematrix.manifests import loaders, scalars
from kubematrix.manifests.documents import MAX_ALIAS_BYTES, MAX_DEPTH, MIB, Document, Lines, Unreadable, too_deep

_SEPARATOR = re.compile(r"^---(.*)\n?", re.MULTILINE)
_BYTES_OF_A_VALUE = 16
_HINTS = {
    r"\{\{": "If this is a template, render it first.",
    r"(?m)^ *\t": "Indent with spaces, not tabs.",
    r"\xa0": "Replace the no-break spaces with plain ones.",
    r"(?m)^```": "Remove the Markdown fence.",
    r"(?m)^\s*//": "JSON has no comments, and YAML's begin with #.",
}


def parse(text: str) -> Iterator[Document | Unreadable]:
    """As kubectl does, splits at `---` first. So a broken document doesn't hide the others."""
    text = text if text.endswith("\n") else f"{text}\n"  # kubectl adds it, which a block scalar shows
    allowance = MAX_ALIAS_BYTES + 10 * len(text)
    start, line = 0, 1
    for separator in (*_SEPARATOR.finditer(text), None):
        piece = text[start : separator.start() if separator else None]
        builder = _Builder(piece, line, allowance)
        try:
            if document := builder.document():
                yield document
                allowance = builder.allowance
        except Unreadable as problem:
            yield problem
        line += piece.count("\n")
        if separator:
            if separator[1].strip()[:1] not in ("", "#"):
                yield Unreadable(line, "kubectl allows only a comment after ---. Move the rest to the next line.")
            start, line = separator.end(), line + 1


class _Anchored(NamedTuple):
    value: Any
    lines: Lines
    size: int
    height: int


class _Builder:
    def __init__(self, text: str, first_line: int, allowance: int) -> None:
        self._text, self._first_line, self.allowance = text, first_line, allowance
        self._parser: Any = None
        self._anchors: dict[str, _Anchored | None] = {}
        self._repeated_keys: list[tuple[int, str]] = []
        self._size = self._deepest = 0
        self._has_aliases = False

    def document(self) -> Document | None:
        try:
            self._parser = loaders.AS_TEXT(self._text)
            self._parser.get_event()
            if isinstance(self._parser.get_event(), yaml.StreamEndEvent):
                return None
            event = self._parser.get_event()
            value, lines = self._value(event, 0)
            self._parser.get_event()
            self._require_end()
        except yaml.MarkedYAMLError as error:
            raise self._explain(error) from None
        except yaml.reader.ReaderError as error:
            line = self._first_line + self._text.encode()[: error.position].count(b"\n")
            raise Unreadable(line, "YAML allows no control characters. Save the file as UTF-8 text.") from None
        if self._has_aliases:  # so that a change in one place never shows in another
            value = json.loads(json.dumps(value))
        return None if value is None else Document(self._line(event), value, lines, self._repeated_keys)

    def _require_end(self) -> None:
        try:
            if type(event := self._parser.get_event()) is yaml.DocumentStartEvent:
                cause = "kubectl would miss this ---, and ignore the rest. Save the file with LF or CRLF line ends."
                raise Unreadable(self._line(event), cause)
        except yaml.MarkedYAMLError as error:
            line = self._first_line + (error.problem_mark.line if error.problem_mark else 0)
            cause = "the document has ended, and kubectl would ignore the rest. Correct the indentation, or add ---."
            raise Unreadable(line, cause) from None

    def _value(self, event: Any, depth: int) -> tuple[Any, Lines]:
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.anchor is None:
            return self._content(event, depth)
        self._anchors[event.anchor] = None
        size, deepest, self._deepest = self._size, self._deepest, depth
        value, lines = self._content(event, depth)
        self._anchors[event.anchor] = _Anchored(value, lines, self._size - size, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return value, lines

    def _content(self, event: Any, depth: int) -> tuple[Any, Lines]:
        self._size += _BYTES_OF_A_VALUE
        if type(event) is not yaml.ScalarEvent:
            self._reach(depth + 1, event)
            return self._mapping(depth + 1) if type(event) is yaml.MappingStartEvent else self._sequence(depth + 1)
        self._size += len(event.value)
        if event.style == '"' and "/" in event.value:
            self._refuse_escaped_slash(event)
        try:
            if event.tag:
                return scalars.tagged(event.tag, event.value), None
            return event.value if event.style else scalars.plain(event.value), None
        except ValueError as error:
            raise Unreadable(self._line(event), str(error)) from None

    def _refuse_escaped_slash(self, event: Any) -> None:
        if "\\/" in self._text[event.start_mark.index : event.end_mark.index].replace("\\\\", ""):
            raise Unreadable(self._line(event), "kubectl doesn't know the escape \\/ in YAML. Write a plain /.")

    def _alias(self, event: Any, depth: int) -> tuple[Any, Lines]:
        if not (anchored := self._anchors.get(event.anchor)):
            fault = "contains itself" if event.anchor in self._anchors else "is not defined earlier in this document"
            raise Unreadable(self._line(event), f"the anchor &{event.anchor} {fault}")
        self._has_aliases = True
        self._size += anchored.size
        self.allowance -= anchored.size
        if self.allowance < 0:
            limit = f"{MAX_ALIAS_BYTES // MIB} MiB beyond ten times the file's size"
            raise Unreadable(self._line(event), f"the aliases expand to more than the limit of {limit}")
        self._reach(depth + anchored.height, event)
        return anchored.value, anchored.lines

    def _sequence(self, depth: int) -> tuple[Any, Lines]:
        items: list[Any] = []
        lines: dict[str | int, tuple[int, Lines]] = {}
        while type(event := self._parser.get_event()) is not yaml.SequenceEndEvent:
            value, within = self._value(event, depth)
            lines[len(items)] = self._line(event), within
            items.append(value)
        return items, lines

    def _mapping(self, depth: int) -> tuple[Any, Lines]:
        mapping: dict[str, Any] = {}
        lines: dict[str | int, tuple[int, Lines]] = {}
        written = set()
        while type(event := self._parser.get_event()) is not yaml.MappingEndEvent:
            line = self._first_line + event.start_mark.line
            key, _ = self._value(event, depth)
            value, within = self._value(self._parser.get_event(), depth)
            if key == "<<" and not getattr(event, "style", True):
                # Unlike the YAML standard, kubectl lets a merge replace the keys that come before it.
                for source, source_lines in _merge_sources(value, within, line):
                    mapping |= source
                    lines |= source_lines or {}
                continue
            if type(key) is not str:
                key = self._key(key, line)
            if key in written:
                self._repeated_keys.append((line, key))
            written.add(key)
            mapping[key], lines[key] = value, (line, within)
        return mapping, lines

    def _key(self, key: object, line: int) -> str:
        try:
            return scalars.as_key(key)
        except ValueError as error:
            raise Unreadable(line, f"{error}.{self._hint(line)}") from None

    def _reach(self, depth: int, event: Any) -> None:
        if depth > self._deepest:
            self._deepest = depth
            if depth > MAX_DEPTH:
                raise too_deep(self._line(event))

    def _line(self, event: Any) -> int:
        return self._first_line + int(event.start_mark.line)

    def _explain(self, error: yaml.MarkedYAMLError) -> Unreadable:
        marks = [self._first_line + mark.line for mark in (error.problem_mark, error.context_mark) if mark]
        line = marks[0] if marks else self._first_line
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and may meet its own limit first
            return too_deep(line)
        context = f" {error.context} that begins on line {marks[-1]}" if error.context and marks[-1] != line else ""
        return Unreadable(line, f"not valid YAML: {error.problem}{context}.{self._hint(line)}")

    def _hint(self, line: int) -> str:
        up_to_the_fault = "\n".join(self._text.split("\n")[: line - self._first_line + 1][-3:])
        return next((f" {hint}" for sign, hint in _HINTS.items() if re.search(sign, up_to_the_fault)), "")


def _merge_sources(value: Any, lines: Lines, line: int) -> list[tuple[dict[str, Any], Lines]]:
    """The mappings of a merge, the weakest first."""
    if isinstance(value, dict):
        return [(value, lines)]
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return [(value[index], (lines or {})[index][1]) for index in reversed(range(len(value)))]
    raise Unreadable(line, "<< takes a mapping, or a list of mappings")
