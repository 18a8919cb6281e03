"""Runs tests in a pytest of its own, for the commands that build on a run."""

import logging
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kubematrix.backends import registry
from kubematrix.backends.pool import describe_kept
from kubematrix.model.errors import InputError
from kubematrix.model.results import Results
from kubematrix.report import store

_ENDING_SECONDS = 200
_log = logging.getLogger(__name__)


class Finished(NamedTuple):
    status: int
    results: Results | None
    """None if it wrote none."""
    output: str


def run_tests(arguments: Sequence[str], report: Path, *, test: str | None = None, quietly: bool = False) -> Finished:
    """The bundled behaviours, or the user's `test`. The output goes to standard error, or `quietly` is returned."""
    earlier = _stamp(report)
    program = ["-m", "pytest", test] if test else ["-P", "-m", "kubematrix", "run"]
    # In a session of its own, it gets one interrupt, from us, and so has time to end its clusters.
    with subprocess.Popen(
        [sys.executable, *program, f"--k8s-report={report.absolute()}", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if quietly else 2,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output = process.communicate()[0] or ""
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)
            try:
                process.communicate(timeout=_ENDING_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
            raise
    try:
        results = store.load(report) if _stamp(report) != earlier else None  # an earlier run's are not this one's
    except InputError:
        results = None
    if quietly and results and (kept := {cluster.name for cluster in results.clusters if cluster.kept}):
        _log.info(
            "\n".join(describe_kept([e.access for e in registry.entries() if e.access and e.access.name in kept]))
        )
    return Finished(process.returncode, results, output)


def _stamp(report: Path) -> int | None:
    try:
        return (report / "results.json").stat().st_mtime_ns
    except OSError:
        return None
