"""The topics of a diff, in the order in which they are shown, and which of their changes can break users."""

import re
from collections.abc import Callable
from typing import NamedTuple

from kubematrix.diff.model import Change, Harm


class Topic(NamedTuple):
    title: str
    breaks: Callable[[Change], bool] = lambda change: False
    only_common: bool = False
    """Whole subjects come and go with their API, which is told once, under its own topic."""
    joiner: str = ": "
    """Between a subject and its aspect."""
    harm: Harm = "workloads"


def _gone(change: Change) -> bool:
    return change.kind == "removed" and change.aspect is None


def _removed(change: Change) -> bool:
    return change.kind == "removed"


def _narrowed(change: Change) -> bool:
    """For values that are lists, such as verbs."""
    return _removed(change) or bool(change.before and _items(change.before) - _items(change.after))


def _resource_breaks(change: Change) -> bool:
    return _gone(change) or (change.aspect is not None and _narrowed(change))


def _field_breaks(change: Change) -> bool:
    before, after = (change.before or "").split(", "), (change.after or "").split(", ")
    retyped = change.kind == "changed" and _shape(before[0]) != _shape(after[0])
    return _removed(change) or retyped or ("required" in after and "required" not in before)


def _shape(type: str) -> str:
    """A structure's name is not on the wire."""
    return re.sub(r"\b[A-Z]\w*", "object", type)


def _role_breaks(change: Change) -> bool:
    # The controllers' roles follow the controllers, and nobody else is bound to them.
    return "system:controller:" not in change.subject and _narrowed(change)


def _items(value: str | None) -> set[str]:
    return set((value or "").split(", "))


TOPICS = {
    "behaviours": Topic("Behaviours"),
    "apis": Topic("API versions", _gone),
    "resources": Topic("Resources", _resource_breaks),
    "deprecations": Topic("Deprecation warnings", only_common=True),
    "fields": Topic("Fields", _field_breaks, only_common=True, joiner="."),
    "values": Topic("Allowed values", lambda c: c.kind == "changed" and _narrowed(c), only_common=True, joiner="."),
    "defaults": Topic("Defaults in stored objects", lambda change: change.kind != "added", only_common=True),
    "gates": Topic("Feature gates", _gone, harm="gates"),
    "listed-gates": Topic("Alpha and beta feature gates"),
    "admission": Topic("Admission plugins", _gone, harm="settings"),
    "flags": Topic("Component flags", _gone, harm="settings"),
    "metrics": Topic(
        "Metrics of the API server", lambda change: _gone(change) and "stable" in (change.before or ""), harm="settings"
    ),
    "rbac": Topic("Built-in RBAC roles", _role_breaks, harm="access"),
}
DISCOVERED = [topic for topic in TOPICS if topic != "behaviours"]
