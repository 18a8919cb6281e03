"""A manifest may be of any shape. A server says what is wrong with it, and to our own reading it is just empty."""

from typing import Any


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def listing(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: Any) -> list[dict[str, Any]]:
    return [one for one in listing(value) if isinstance(one, dict)]
