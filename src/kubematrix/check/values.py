"""Whether two scalars are one value in two spellings."""

import base64
import ipaddress
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from math import ceil

from kubematrix.model.quantities import quantity as quantity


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
