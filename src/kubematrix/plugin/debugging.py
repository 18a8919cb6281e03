"""Whether the user is watching a test, which then can't run in a worker. It loads in every pytest run."""

import argparse
import sys

_NEED_THE_TERMINAL = ("usepdb", "trace", "log_cli_level", "setupshow", "setuponly", "setupplan")


def under_an_ide() -> bool:
    """The debuggers of PyCharm and VS Code are both pydevd."""
    return "pydevd" in sys.modules


def is_watched(options: argparse.Namespace) -> bool:
    uncaptured = getattr(options, "capture", "fd") in ("no", "tee-sys")
    return uncaptured or under_an_ide() or any(getattr(options, name, None) for name in _NEED_THE_TERMINAL)
