"""Runs a program to its end."""

import logging
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_log = logging.getLogger(__name__)


def run(command: Sequence[str | Path], *, seconds: float, **options: Any) -> subprocess.CompletedProcess[str]:
    """Its output is read as UTF-8 whatever the locale, and its input is empty. `options` are subprocess.run's."""
    _log.debug("%s", shlex.join(map(str, command)))
    options.setdefault("input", "")
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=seconds, **options)
