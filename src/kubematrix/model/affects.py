"""Rules that recognise what a breaking change hits. They are plain data, which results and `list --json` hold."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import msgspec

from kubematrix.model.errors import InputError

Subject = Mapping[str, Any] | Sequence[str]
"""An object or a configuration file's content, or a command with its arguments."""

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
        found = [thing]
        for step in re.findall(_STEP, self.path):
            name = re.escape(step.removesuffix("[]").strip('"')).replace(r"\*", ".*")
            mappings = (one for one in found if isinstance(one, Mapping))
            found = [value for one in mappings for key, value in one.items() if re.fullmatch(name, str(key))]
            if step.endswith("[]"):
                found = [item for one in found if isinstance(one, list) for item in one]
        return any(value is not None and _is(value, self.value) for value in found)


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
        return any(_holds(pod, self, self.also, self.unless) for pod in pods_in(subject))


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
        program, *subcommand = self.program.split()
        return any(
            name in self.names and _is(value, self.value)
            for words in commands_in(subject)
            if PurePosixPath(words[0]).name == program and set(subcommand) <= set(words)
            for name, value in _flags(words)
        )


class Gates(msgspec.Struct, frozen=True, tag="gates", omit_defaults=True):
    """A component's --feature-gates, or its configuration's featureGates, that sets one of these."""

    names: tuple[str, ...]
    value: bool | None = None

    def matches(self, subject: Subject) -> bool:
        commands = (words for words in commands_in(subject) if PurePosixPath(words[0]).name in _COMPONENTS)
        lists = (value for words in commands for name, value in _flags(words) if name == "feature-gates")
        settings = [entry.replace(" ", "").partition("=")[::2] for value in lists for entry in value.split(",")]
        file = subject if isinstance(subject, Mapping) and subject.get("kind") in _THEIR_FILES else {}
        if isinstance(gates := file.get("featureGates"), Mapping):
            settings += [(name, str(value)) for name, value in gates.items()]
        return any(name in self.names and self.value in (None, value.lower() == "true") for name, value in settings)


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
    if isinstance(value, Mapping):
        if isinstance(spec := value.get("spec"), Mapping) and isinstance(spec.get("containers"), list):
            yield {**spec, "metadata": value.get("metadata")}
        else:
            yield from (pod for item in value.values() for pod in pods_in(item))
    elif isinstance(value, list):
        yield from (pod for item in value for pod in pods_in(item))


def commands_in(subject: Subject) -> list[list[str]]:
    if not isinstance(subject, Mapping):
        return [list(map(str, subject))] if subject else []
    containers = [one for pod in pods_in(subject) for one in pod["containers"] if isinstance(one, Mapping)]
    commands = ([*(one.get("command") or ()), *(one.get("args") or ())] for one in containers)
    return [list(map(str, words)) for words in commands if words]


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
