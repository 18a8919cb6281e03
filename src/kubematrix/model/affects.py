"""Rules that recognise what a breaking change hits. They are plain data, which results and `list --json` hold."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import msgspec

from kubematrix.model.errors import InputError
from kubematrix.model.shapes import listing

Subject = Mapping[str, Any] | Sequence[str]
"""An object or a configuration file's content, or a command with its arguments."""
Place = tuple[str | int, ...]

_COMPONENTS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy")
_THEIR_FILES = ("KubeletConfiguration", "KubeProxyConfiguration")
_STEP = r'(?:[\w-]+|\*|"[^"]+")(?:\[\])?'


class Field(msgspec.Struct, frozen=True, omit_defaults=True):
    path: str
    """As in `volumes[].gitRepo`. `[]` is any item, `*` any key, and a key in double quotes may hold dots and `*`."""
    value: str | None = None
    """A regular expression for the whole value. What is no text is matched as its JSON. None takes any."""

    def __post_init__(self) -> None:
        if not re.fullmatch(rf"{_STEP}(\.{_STEP})*", self.path):
            raise InputError(f"{self.path!r} is not a field's path. Write it as in spec.volumes[].gitRepo.")
        try:
            re.compile(self.value or "")
        except re.error as error:
            raise InputError(f"{self.value!r} is not a regular expression ({error}).") from None

    def is_in(self, thing: Any) -> bool:
        return self.place_in(thing) is not None

    def place_in(self, thing: Any) -> Place | None:
        """The first that holds it."""
        found: list[tuple[Place, Any]] = [((), thing)]
        for name, is_list in _steps(self.path):
            found = [((*place, key), one[key]) for place, one in found for key in _keys(one, name)]
            if is_list:
                lists = (pair for pair in found if isinstance(pair[1], list))
                found = [((*place, index), item) for place, one in lists for index, item in enumerate(one)]
            if not found:
                return None
        return next((place for place, value in found if value is not None and _is(value, self.value)), None)


class ObjectsWith(Field, frozen=True, tag="objects", kw_only=True):
    kind: str
    """Or several, with | between them."""
    also: Field | None = None
    unless: Field | None = None

    def matches(self, subject: Subject) -> bool:
        is_of_kind = isinstance(subject, Mapping) and subject.get("kind") in self.kind.split("|")
        return is_of_kind and _holds(subject, self, self.also, self.unless)


class PodsWith(Field, frozen=True, tag="pods", kw_only=True):
    """A pod, or a pod template wherever it sits. Paths begin in its spec, or with `metadata`."""

    also: Field | None = None
    unless: Field | None = None

    def matches(self, subject: Subject) -> bool:
        return any(map(self.holds_in, pods_in(subject)))

    def holds_in(self, pod: Mapping[str, Any]) -> bool:
        return _holds(pod, self, self.also, self.unless)


class ApiVersion(msgspec.Struct, frozen=True, tag="api-version"):
    api_version: str
    kinds: tuple[str, ...]

    def matches(self, subject: Subject) -> bool:
        thing = subject if isinstance(subject, Mapping) else {}
        return thing.get("apiVersion") == self.api_version and thing.get("kind") in self.kinds


class Flags(msgspec.Struct, frozen=True, tag="flags", omit_defaults=True):
    """A command line with one of these flags, as in a static pod."""

    program: str
    """With its subcommand, if the flags are that one's."""
    names: tuple[str, ...]
    """Without their dashes."""
    value: str | None = None

    def matches(self, subject: Subject) -> bool:
        return bool(self.set_in(subject))

    def set_in(self, subject: Subject) -> tuple[str, ...]:
        program, *subcommand = self.program.split()
        return tuple(
            f"--{name}"
            for words in commands_in(subject)
            if PurePosixPath(words[0]).name == program and set(subcommand) <= set(words)
            for name, value in _flags(words)
            if name in self.names and _is(value, self.value)
        )


class Gates(msgspec.Struct, frozen=True, tag="gates", omit_defaults=True):
    """A component's --feature-gates, or its configuration's featureGates, that sets one of these."""

    names: tuple[str, ...]
    value: bool | None = None

    def matches(self, subject: Subject) -> bool:
        return bool(self.set_in(subject))

    def set_in(self, subject: Subject) -> tuple[str, ...]:
        commands = (words for words in commands_in(subject) if PurePosixPath(words[0]).name in _COMPONENTS)
        lists = (value for words in commands for name, value in _flags(words) if name == "feature-gates")
        settings = [entry.replace(" ", "").partition("=")[::2] for value in lists for entry in value.split(",")]
        file = subject if isinstance(subject, Mapping) and subject.get("kind") in _THEIR_FILES else {}
        if isinstance(gates := file.get("featureGates"), Mapping):
            settings += [(name, str(value)) for name, value in gates.items()]
        return tuple(name for name, on in settings if name in self.names and self.value in (None, on.lower() == "true"))


Rule = ObjectsWith | PodsWith | ApiVersion | Flags | Gates


def disproof(rules: Sequence[Rule], hit: Sequence[Subject], controls: Sequence[Subject]) -> str | None:
    """Why the subjects with which a test saw the change, and its controls, don't bear these rules out."""
    for rule in rules:
        if not any(map(rule.matches, hit)):
            return f"{rule} matches nothing with which the test saw the change"
        if any(map(rule.matches, controls)):
            return f"{rule} matches the control too"
    if not all(any(rule.matches(subject) for rule in rules) for subject in hit):
        return "it misses something with which the test saw the change"
    return None


def pods_in(value: Any) -> Iterator[Mapping[str, Any]]:
    """Each pod's spec, with its `metadata` added."""
    return (pod for _, pod in placed_pods_in(value))


def placed_pods_in(value: Any, place: Place = ()) -> Iterator[tuple[Place, Mapping[str, Any]]]:
    """The same, each with the place of its template."""
    spec = value.get("spec") if isinstance(value, Mapping) else None
    if isinstance(spec, Mapping) and isinstance(spec.get("containers"), list):
        yield place, {**spec, "metadata": value.get("metadata")}
    elif isinstance(value, Mapping | list):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            if isinstance(item, dict | list):
                yield from placed_pods_in(item, (*place, key))


def commands_in(subject: Subject) -> list[list[str]]:
    if not isinstance(subject, Mapping):
        return [list(map(str, subject))] if subject else []
    containers = [one for pod in pods_in(subject) for one in pod["containers"] if isinstance(one, Mapping)]
    commands = ([*listing(one.get("command")), *listing(one.get("args"))] for one in containers)
    return [list(map(str, words)) for words in commands if words]


@cache
def _steps(path: str) -> list[tuple[str | re.Pattern[str], bool]]:
    """Each key, or a pattern for it, with whether a list's items follow."""
    names = [(step.removesuffix("[]").strip('"'), step.endswith("[]")) for step in re.findall(_STEP, path)]
    return [(re.compile(re.escape(name).replace(r"\*", ".*")) if "*" in name else name, many) for name, many in names]


def _keys(value: Any, name: str | re.Pattern[str]) -> list[str]:
    if not isinstance(value, Mapping):
        return []
    return [name] * (name in value) if isinstance(name, str) else [key for key in value if name.fullmatch(str(key))]


def _flags(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    for word, following in zip(words, [*words[1:], "-"], strict=True):
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            yield name.replace("_", "-"), value if equals else "true" if following.startswith("-") else following


def _holds(thing: Any, field: Field, also: Field | None, unless: Field | None) -> bool:
    return field.is_in(thing) and (not also or also.is_in(thing)) and not (unless and unless.is_in(thing))


def _is(value: Any, pattern: str | None) -> bool:
    if pattern is None:
        return True
    text = value if isinstance(value, str) else msgspec.json.encode(value, enc_hook=str).decode()
    return bool(re.fullmatch(pattern, text, re.DOTALL))
