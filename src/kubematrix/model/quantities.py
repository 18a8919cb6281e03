"""Kubernetes' quantities, such as 500m and 1Gi."""

import re
from decimal import Decimal
from fractions import Fraction

_QUANTITY = re.compile(r"([-+]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:[eE][-+]?\d{1,3})?)([KMGTPE]i|[numkMGTPE])?")
_FACTORS = {prefix: Fraction(1000) ** power for power, prefix in enumerate("num kMGTPE", -3)} | {
    f"{prefix}i": Fraction(1024) ** power for power, prefix in enumerate("KMGTPE", 1)
}


def quantity(value: object) -> Fraction:
    """Raises ValueError for anything else."""
    if not (match := _QUANTITY.fullmatch(str(value).strip())):
        raise ValueError("not a quantity")
    return Fraction(Decimal(match[1])) * _FACTORS[match[2] or " "]
