"""Runs one test on one release, in a pytest of its own."""

import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import msgspec

from kubematrix.bisect.search import Probe
from kubematrix.model.errors import InputError
from kubematrix.model.results import Results
from kubematrix.model.versions import Version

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
        output = _output([sys.executable, "-m", *self._selection(release), *arguments])
        try:
            cells = msgspec.json.decode((report / "results.json").read_bytes(), type=Results).results
        except (OSError, msgspec.DecodeError):
            cells = []
        if len(cells) > 1:
            names = ", ".join(sorted(cell.behaviour for cell in cells))
            raise InputError(f"{self.behaviour} is {len(cells)} tests. Choose one: {names}")
        return Probe(release, cells[0]) if cells else Probe(release, None, _trouble(output))

    def _selection(self, release: Version) -> list[str]:
        if not is_node_id(self.behaviour):
            return ["kubematrix", "run", f"--k8s-behaviour={self.behaviour}"]
        # The release is the last of a test's parameters.
        return ["pytest", f"{self.behaviour[:-1]}-{release}]" if self.behaviour.endswith("]") else self.behaviour]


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
