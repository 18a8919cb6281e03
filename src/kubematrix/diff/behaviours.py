"""Runs the bundled behaviours on the live sides, with `kubematrix run`."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from kubematrix.diff.sources import Live, side_of
from kubematrix.model.errors import KubematrixError
from kubematrix.model.verdict import objections
from kubematrix.report import store
from kubematrix.report.folder import ReportFolder

FOLDERS = ("matrix", "matrix-1", "matrix-2")
"""Of the report of one run for both sides, and of a run for each."""
_FAILED = "the behaviours could not be run, for the reason above. --no-behaviours leaves them out."


def run_behaviours(sources: Sequence[Live], arguments: Sequence[str], folder: Path) -> None:
    """Gives each source's side its behaviours. The runs' reports go below `folder`."""
    # Two releases on one back end are one run, in which their clusters overlap.
    alike = len({(source.backend.name, source.backend.options) for source in sources}) == 1
    one_run = alike and len({source.side.version for source in sources}) == len(sources)
    for number, group in enumerate([sources] if one_run else [[source] for source in sources], 1):
        report = folder / FOLDERS[0 if one_run else number]
        ReportFolder(report, option="--out").begin()  # an earlier run's results must not stand in for this one's
        status = _run([*_options(group), *arguments, f"--k8s-report={report}"])
        results = store.load(report)
        columns = {column.version: column for column in results.columns}
        if status and not objections(results):  # it failed in a way that its results don't tell
            raise KubematrixError(_FAILED)
        for source in group:
            if source.side.version not in columns:
                raise KubematrixError(_FAILED)
            found = side_of(results, columns[source.side.version])
            source.side.behaviours = found.behaviours
            source.side.problems += found.problems


def _options(group: Sequence[Live]) -> list[str]:
    backend = group[0].backend
    words = [f"--k8s-backend={backend.name}", *(f"--k8s-version={source.side.version}" for source in group)]
    for name in ("mirror", "binaries", "context", "image", "timeout_scale"):
        if value := getattr(backend.options, name):
            words.append(f"--k8s-{name.replace('_', '-')}={value}")
    return words + ["--k8s-allow-cluster-changes"] * backend.options.allow_cluster_changes


def _run(arguments: list[str]) -> int:
    # Its progress goes to standard error, which leaves standard output to the diff.
    command = [sys.executable, "-P", "-m", "kubematrix", "run", *arguments]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=2) as process:
        try:
            status = process.wait()
        except KeyboardInterrupt:
            process.terminate()
            process.wait()  # while it ends its clusters
            raise
    if status not in (0, 1):
        raise KubematrixError(_FAILED)
    return status
