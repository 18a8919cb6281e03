"""Runs one test on one release, in a pytest of its own."""

import os
from dataclasses import dataclass
from pathlib import Path

from kubematrix.bisect.search import Probe
from kubematrix.model.errors import InputError
from kubematrix.model.versions import Version
from kubematrix.report.rerun import node_id
from kubematrix.runner import run_tests

_SHOWN_LINES = 8


@dataclass(frozen=True)
class Runner:
    behaviour: str
    """A bundled behaviour's id, or a pytest node id."""
    options: list[str]
    folder: Path

    def __call__(self, release: Version) -> Probe:
        arguments = [f"--k8s-version={release}", *self.options, "-n0", "-q", "--tb=short"]
        test = node_id(self.behaviour, str(release)) if is_node_id(self.behaviour) else None
        arguments += [] if test else [f"--k8s-behaviour={self.behaviour}"]
        _, results, output = run_tests(arguments, self.folder / str(release), test=test, quietly=True)
        if not results:
            return Probe(release, None, _trouble(output))
        if len(tests := sorted(row.id for row in results.behaviours)) > 1:  # with -x, only the first has a cell
            raise InputError(f"{self.behaviour} is {len(tests)} tests. Choose one: {', '.join(tests)}")
        if not results.results:
            return Probe(release, None, _trouble(output))
        if not results.complete:
            return Probe(release, None, "its run did not finish")
        return Probe(release, results.results[0])


def is_node_id(behaviour: str) -> bool:
    return "::" in behaviour or behaviour.endswith(".py") or os.path.isdir(behaviour)  # noqa: PTH112 (never raises)


def _trouble(output: str) -> str:
    lines = [line for line in output.splitlines() if line.strip()]
    errors = [line.removeprefix("ERROR: ") for line in lines if line.startswith(("ERROR: ", "E   "))]
    return "\n".join(errors[:_SHOWN_LINES] or ["no test that uses a cluster ran.", *lines[-_SHOWN_LINES:]])
