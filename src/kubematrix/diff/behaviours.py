"""Runs the bundled behaviours on the live sides, with `kubematrix run`."""

from collections.abc import Sequence
from pathlib import Path

from kubematrix.diff.sources import Live, side_of
from kubematrix.model.errors import KubematrixError
from kubematrix.model.verdict import objections
from kubematrix.model.versions import Version
from kubematrix.options.values import Options
from kubematrix.runner import run_tests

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
        status, results, _ = run_tests([*_options(group), *arguments], report)
        # It may have failed in a way that its results don't tell.
        if not results or status not in (0, 1) or (status and not objections(results)):
            raise KubematrixError(_FAILED)
        columns = {column.version: column for column in results.columns}
        for source in group:
            if source.side.version not in columns:
                raise KubematrixError(_FAILED)
            found = side_of(results, columns[source.side.version])
            source.side.behaviours = found.behaviours
            source.side.problems += found.problems


def _options(group: Sequence[Live]) -> list[str]:
    backend, versions = group[0].backend, tuple(Version.parse(source.side.version) for source in group)
    own = {name: getattr(backend.options, name) for name in (*backend.reads, "mirror", "timeout_scale")}
    return Options(backend=backend.name, version=versions, **own).to_argv()
