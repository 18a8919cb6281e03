"""Runs the bundled behaviours on the live sides, with `kubematrix run`."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from kubematrix.diff.sources import Live, side_of
from kubematrix.model.errors import KubematrixError
from kubematrix.report import store


def run_behaviours(sources: Sequence[Live], arguments: Sequence[str], folder: Path) -> None:
    """Gives each source's side its behaviours. The runs' reports go below `folder`."""
    # Two releases on one back end are one run, in which their clusters overlap.
    alike = len({(source.backend.name, source.backend.options) for source in sources}) == 1
    one_run = alike and len({source.side.version for source in sources}) == len(sources)
    for number, group in enumerate([sources] if one_run else [[source] for source in sources], 1):
        report = folder / ("matrix" if one_run else f"matrix-{number}")
        _run([*_options(group), *arguments, f"--k8s-report={report}"])
        results = store.load(report)
        for source in group:
            column = next(column for column in results.columns if column.version == source.side.version)
            found = side_of(results, column)
            source.side.behaviours = found.behaviours
            source.side.problems += found.problems


def _options(group: Sequence[Live]) -> list[str]:
    backend = group[0].backend
    words = [f"--k8s-backend={backend.name}", *(f"--k8s-version={source.side.version}" for source in group)]
    for name in ("mirror", "binaries", "context", "image"):
        if value := getattr(backend.options, name):
            words.append(f"--k8s-{name}={value}")
    return words + ["--k8s-allow-cluster-changes"] * backend.options.allow_cluster_changes


def _run(arguments: list[str]) -> None:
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
        raise KubematrixError("the behaviours could not be run, for the reason above. --no-behaviours leaves them out.")
