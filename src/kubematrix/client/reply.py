"""What the API server answered."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kubematrix.model.shapes import mappings

Object = dict[str, Any]
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')


class ApiError(AssertionError):
    """The server refused a request that had to succeed."""

    def __init__(self, reply: "Reply") -> None:
        super().__init__(str(reply))
        self.reply = reply


def dig(value: Any, path: str, default: Any = None) -> Any:
    """The value at a path such as "spec.containers[0].name", or `default` where it is missing or null."""
    for key, index in re.findall(r"([^.\[\]]+)|\[(-?\d+)\]", path):
        try:
            value = value[key or int(index)]
        except (KeyError, IndexError, TypeError):
            return default
    return default if value is None else value


def condition(thing: Object, name: str) -> Object:
    """The entry of this type in status.conditions, or an empty dict."""
    return next((entry for entry in mappings(dig(thing, "status.conditions")) if entry.get("type") == name), {})


def has_condition(thing: Object, name: str) -> bool:
    return condition(thing, name).get("status") == "True"


@dataclass(frozen=True, repr=False)
class Reply:
    method: str
    path: str
    status: int
    headers: Mapping[str, str]
    content: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        return self.content.decode(errors="replace")

    @cached_property
    def body(self) -> Object:
        """The JSON object, or an empty dict for any other content."""
        try:
            parsed = json.loads(self.content)
        except ValueError:
            return {}
        return parsed if isinstance(parsed, dict) else {}

    @property
    def warnings(self) -> list[str]:
        return [re.sub(r"\\(.)", r"\1", text) for text in _WARNING.findall(self.headers.get("Warning", ""))]

    @property
    def retry_after(self) -> int | None:
        """The seconds for which the server asks to be left alone."""
        delay = self.headers.get("Retry-After", "")
        return int(delay) if delay.isdecimal() else None

    @property
    def message(self) -> str:
        """The server's reason for a refusal."""
        return "" if self.ok else str(self.body.get("message") or self.text[:500].strip())

    def require(self) -> Object:
        """The body. Fails the test unless the request succeeded."""
        if not self.ok:
            raise ApiError(self)
        return self.body

    def refused(self, field: str, saying: str = "") -> bool:
        """Whether this is a 422 about `field`, or a field within it, with `saying` in that cause's message."""
        within = re.compile(re.escape(field) + r"($|[.\[])")
        return self.status == 422 and any(
            within.match(cause.get("field", "")) and saying in cause.get("message", "")
            for cause in dig(self.body, "details.causes", [])
        )

    def dropped(self, field: str) -> bool:
        """Whether the request succeeded, and `field` is missing from the stored object."""
        return self.ok and dig(self.body, field) is None

    def __repr__(self) -> str:
        return f"{self.method} {self.path} -> {self.status} {self.message}".rstrip()
