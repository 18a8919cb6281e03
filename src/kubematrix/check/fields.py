"""Field paths, to and from the way in which the API server writes them."""

import re
from typing import Any

from kubematrix.check.results import Finding, Verdict
from kubematrix.manifests import FieldPath, Manifest


def spell(path: FieldPath) -> str:
    steps = (f".{step}" if isinstance(step, str) and re.fullmatch(r"[\w$-]+", step) else f"[{step}]" for step in path)
    return "".join(steps).removeprefix(".")


def locate(field: str, value: Any) -> FieldPath:
    """As much of a field as `value` has. The server doesn't quote the dots in a key, so the value decides."""
    path: list[str | int] = []
    rest = field if field.startswith("[") else f".{field}"
    while rest and isinstance(value, dict | list):
        keys = value if isinstance(value, dict) else range(len(value))
        matches = [
            (form, key)
            for key in keys
            for form in (f".{key}", f"[{key}]")
            if rest.startswith(form) and rest[len(form) :][:1] in ("", ".", "[")
        ]
        if not matches:
            break
        form, key = max(matches, key=lambda match: len(match[0]))
        path.append(key)
        value, rest = value[key], rest[len(form) :]
    return tuple(path)


def replaced(value: Any, path: FieldPath, new: Any) -> Any:
    """A copy of `value` with one field set."""
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy


def finding(verdict: Verdict, manifest: Manifest, field: FieldPath | str, message: str, **more: Any) -> Finding:
    if isinstance(field, str):
        return Finding(verdict, manifest.line_of(locate(field, manifest.body)), field or None, message, **more)
    return Finding(verdict, manifest.line_of(field), spell(field) or None, message, **more)
