"""What a YAML scalar means to kubectl. PyYAML differs on y, n, 1e3, 0o17, 12:30, 2024-01-01 and =."""

import base64
import re
import struct
from decimal import Decimal
from functools import lru_cache

from kubematrix.manifests.documents import json_number

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    spelling: value
    for value, words in ((True, "y yes on true"), (False, "n no off false"), (None, "~ null "))
    for word in words.split(" ")
    for spelling in (word, word.capitalize(), word.upper())
}
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+|(?P<old_octal>0[0-7]*)|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_STANDARD = "tag:yaml.org,2002:"
_TYPES: dict[str, tuple[type, ...]] = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}


@lru_cache(maxsize=4096)
def plain(text: str) -> Scalar:
    """The value of an unquoted scalar. Raises ValueError for one that JSON can't hold."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789":
        return text
    if _NOT_FINITE.fullmatch(text):
        raise ValueError(f"JSON has no number {text}. Quote the value to make it text.")
    digits = text if text.startswith("._") else text.replace("_", "")
    if match := _INTEGER.fullmatch(digits):
        number = int(digits, 8 if match["old_octal"] else 0)
        if -(2**63) <= number < 2**64:
            return number
    if _FLOAT.fullmatch(digits) and abs(float(digits)) != float("inf"):
        return json_number(float(digits))
    return text


def tagged(tag: str, text: str) -> Scalar:
    """The value of a scalar with a tag. One that kubectl doesn't know leaves it as text."""
    name = tag.removeprefix(_STANDARD)
    if name == "binary":
        try:
            return base64.b64decode(text.replace("\n", ""), validate=True).decode(errors="replace")
        except ValueError:
            raise ValueError("the !!binary value is not base64") from None
    if name not in _TYPES:
        return text
    if type(value := plain(text)) not in _TYPES[name]:
        raise ValueError(f"the value is not a !!{name}")
    return value


def as_key(value: object) -> str:
    """JSON's keys are text, so `on: x` has the key "true", and `1.10: x` has "1.1"."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | int):
        return str(value).lower()
    if isinstance(value, float):
        return _single_precision(value)
    raise ValueError("a key must be text, a number or a boolean")


def _single_precision(number: float) -> str:
    def rounded(value: float) -> bytes:
        return struct.pack("f", max(min(value, 3.4e38), -3.4e38))

    text = next(text for digits in range(9) if rounded(float(text := f"{number:.{digits}e}")) == rounded(number))
    return format(Decimal(text), "f") if -4 <= int(text.partition("e")[2]) < 6 else text
