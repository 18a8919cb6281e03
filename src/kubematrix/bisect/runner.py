"""Runs one test on one release, in a pytest of its own."""

import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from kubematrix.bisect.search import Probe
from kubematrix.model.errors import InputError
from kubematrix.model.versions import Version
from kubematrix.report import store
from kubematrix.report.rerun import node_id

_SHOWN_LINES = 8
_ENDING_SECONDS = 200


@dataclass(frozen=True)
class Runner:
    behaviour: str
    """A bundled behaviour's id, or a pytest node id."""
    options: list[str]
    folder: Path

    def __call__(self, release: Version) -> Probe:
        report = self.folder.absolute() / str(release)
        try:
            (report / "results.json").unlink(missing_ok=True)  # an earlier search's must not stand in for this one's
        except OSError as error:
            raise InputError(f"can't write to {report}: {error.strerror}. Choose another --k8s-report.") from None
        arguments = [f"--k8s-version={release}", f"--k8s-report={report}", *self.options, "-n0", "-q", "--tb=short"]
        output = _output([sys.executable, *self._selection(release), *arguments])
        try:
            results = store.load(report)
        except InputError:
            return Probe(release, None, _trouble(output))
        if len(tests := sorted(row.id for row in results.behaviours)) > 1:  # with -x, only the first has a cell
            raise InputError(f"{self.behaviour} is {len(tests)} tests. Choose one: {', '.join(tests)}")
        if not results.results:
            return Probe(release, None, _trouble(output))
        if not results.complete:
            return Probe(release, None, "its run did not finish")
        return Probe(release, results.results[0])

    def _selection(self, release: Version) -> list[str]:
        if not is_node_id(self.behaviour):
            return ["-P", "-m", "kubematrix", "run", f"--k8s-behaviour={self.behaviour}"]
        return ["-m", "pytest", node_id(self.behaviour, str(release))]


def is_node_id(behaviour: str) -> bool:
    return "::" in behaviour or behaviour.endswith(".py") or os.path.isdir(behaviour)  # noqa: PTH112 (never raises)


def _output(command: list[str]) -> str:
    # In a session of its own, it gets one interrupt, from us, and so has time to end its cluster.
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
    ) as process:
        try:
            return process.communicate()[0].decode(errors="replace")
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)
            try:
                process.communicate(timeout=_ENDING_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
            raise


def _trouble(output: str) -> str:
    lines = [line for line in output.splitlines() if line.strip()]
    errors = [line.removeprefix("ERROR: ") for line in lines if line.startswith(("ERROR: ", "E   "))]
    return "\n".join(errors[:_SHOWN_LINES] or ["no test that uses a cluster ran.", *lines[-_SHOWN_LINES:]])
