"""Runs the programs that fetch or unpack, which can take minutes, so that the end of a run doesn't wait for them."""

import logging
import shlex
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, CompletedProcess
from typing import Any

from kubematrix.binaries import progress

_log = logging.getLogger(__name__)
_LOOK_SECONDS = 0.1


def run_while_wanted(command: Sequence[str | Path], *, seconds: float, **options: Any) -> CompletedProcess[str]:
    """As `process.run`, but it kills the program and raises InterruptedError once the download is cancelled."""
    _log.debug("%s", shlex.join(map(str, command)))
    deadline = time.monotonic() + seconds
    with subprocess.Popen(
        command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, encoding="utf-8", errors="replace", **options
    ) as child:
        try:
            while time.monotonic() < deadline:
                progress.stop_if_cancelled()
                with suppress(subprocess.TimeoutExpired):
                    output, errors = child.communicate(timeout=_LOOK_SECONDS)
                    return CompletedProcess(command, child.returncode, output, errors)
            raise subprocess.TimeoutExpired(command, seconds)
        finally:
            child.kill()
