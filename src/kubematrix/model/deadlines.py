"""The factor by which every deadline in this process is stretched: --k8s-timeout-scale."""

REMEDY = "On a slow machine, raise --k8s-timeout-scale."
_factor = 1.0


def set_timeout_scale(factor: float) -> None:
    global _factor
    _factor = factor


def scaled(seconds: float) -> float:
    """A deadline, for this machine's pace. The harness's own waits and requests apply it themselves."""
    return seconds * _factor
