"""Whether two scalars are one value in two spellings."""

import base64
import ipaddress
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from math import ceil

_QUANTITY = re.compile(r"([-+]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:[eE][-+]?\d{1,3})?)([KMGTPE]i|[numkMGTPE])?")
_FACTORS = {prefix: Fraction(1000) ** power for power, prefix in enumerate("num kMGTPE", -3)} | {
    f"{prefix}i": Fraction(1024) ** power for power, prefix in enumerate("KMGTPE", 1)
}


def quantity(value: object) -> Fraction:
    """Raises ValueError for anything else."""
    if not (match := _QUANTITY.fullmatch(str(value).strip())):
        raise ValueError("not a quantity")
    return Fraction(Decimal(match[1])) * _FACTORS[match[2] or " "]


def binary(value: object) -> bytes:
    """Raises ValueError for anything but base64."""
    return base64.b64decode(re.sub(r"[\r\n]", "", str(value)), validate=True)


_MEANINGS: tuple[Callable[[str], object], ...] = (
    lambda text: min(ceil(quantity(text) * 1000), (2**63 - 1) * 1000),  # the server rounds up to 1m, and caps
    lambda text: datetime.fromisoformat(text).replace(microsecond=0),
    lambda text: ipaddress.ip_network(text, strict=False),
    binary,
    lambda text: re.sub("[\ud800-\udfff]", "?", text),  # half a character, which is sent as "?"
)


def equivalent(sent: object, stored: object) -> bool:
    if isinstance(sent, bool) or isinstance(stored, bool):
        return sent is stored
    if sent == stored:
        return True
    if isinstance(sent, int | float) and isinstance(stored, int | float):
        return abs(sent) > 2**53 and abs(sent - stored) * 2**52 <= abs(sent)  # as near as a float64 comes
    for meaning in _MEANINGS:
        with suppress(ValueError):
            if meaning(str(sent)) == meaning(str(stored)):
                return True
    return False
