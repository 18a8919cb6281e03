"""One run of one test: its cluster, its evidence and its verdict."""

import time
from pathlib import Path

import pytest

from kubematrix.backends.base import RunningCluster
from kubematrix.client.discovery import Discovery
from kubematrix.client.evidence import Recorder
from kubematrix.model.behaviours import Side
from kubematrix.model.errors import ClusterError, KubematrixError, NotRun
from kubematrix.model.results import Outcome, Result
from kubematrix.model.verdict import judge
from kubematrix.plugin import diagnosis
from kubematrix.plugin.jobs import Job
from kubematrix.testing import Cluster, Observed
from kubematrix.testing.objects import Context

_REASON_LIMIT = 2000


class Connection:
    """What this process keeps for a cluster from test to test."""

    def __init__(self, running: RunningCluster) -> None:
        self.running = running
        self.discovery = Discovery(running.api)


class Attempt:
    def __init__(self, job: Job, connection: Connection | str | None, test_file: Path) -> None:
        """`connection` is the error of a cluster that failed to start, or None for a job that needs none."""
        self.job, self._connection, self._test_file = job, connection, test_file
        self.recorder = Recorder()
        self.cluster: Cluster | None = None
        self._context: Context | None = None
        self._observed: Observed | None = None
        self._began = time.monotonic()
        self.outcome: Outcome | None = None

    def open(self) -> None:
        if self.job.obstacle:
            raise NotRun(self.job.obstacle)
        if not isinstance(self._connection, Connection):
            raise ClusterError(self._connection)
        running = self._connection.running
        running.check_health()
        folders = [self._test_file.parent, self._test_file.parent / "fixtures"]
        self._context = Context(running, running.api.for_test(self.recorder), self._connection.discovery, folders)
        self.cluster = Cluster(self._context)
        self.cluster.require(*self.job.behaviour.needs)

    def start_observing(self) -> Observed:
        assert self.cluster
        self._observed = Observed(self.cluster)
        return self._observed

    def close(self) -> None:
        try:
            if self.cluster and self.outcome:  # after an interruption, all goes with the cluster
                self.cluster.clean_up(wait=self.job.alone, leave_namespaces=self.job.leaves_namespaces)
        except ClusterError:
            if self.outcome != "error":  # a broken cluster has been reported once already
                raise

    def conclude(self, error: BaseException | None, in_test: bool) -> Result:
        """The cell. `in_test` is false where `error` came from a fixture."""
        outcome, reason, side = self._judge(error, in_test)
        if self._context and outcome != "not-run":
            # An absence seen on a broken cluster is no more a verdict than a failure is.
            try:
                diagnosis.check_cluster(self._context, thoroughly=outcome != "pass")
                if outcome != "pass":
                    reason = f"{reason}{diagnosis.gate_hint(self._context, self.job)}"
                    diagnosis.record_events(self._context)
            except (KubematrixError, AssertionError) as broken:
                outcome, reason, side = "error", f"the cluster broke: {broken}", None
            if outcome != "pass":
                diagnosis.record_logs(self._context)
        self.outcome = outcome
        result = self.job.result(outcome, reason and self.recorder.scrub(reason)[:_REASON_LIMIT], side)
        result.seconds = round(time.monotonic() - self._began, 2)
        result.evidence = self.recorder.entries()
        result.cluster = self._context.running.access.name if self._context else None
        return result

    def _judge(self, error: BaseException | None, in_test: bool) -> tuple[Outcome, str | None, Side | None]:
        observed = self._observed
        if error is None:
            side = observed.side if observed else "present"
            if side is None:
                return "error", "the test ended without calling observed.present() or observed.absent()", None
            return *judge(self.job.expected, side), side
        if isinstance(error, NotRun | pytest.skip.Exception):
            if observed and observed.partly_present and self.job.expected == "absent":
                return "fail", "expected absent, but the API side is present", None
            return "not-run", str(error), None
        if isinstance(error, AssertionError | pytest.fail.Exception) and in_test:
            return "fail", str(error) or "an assertion failed", None
        return (
            "error",
            str(error) if isinstance(error, KubematrixError) else f"{type(error).__name__}: {error}",
            None,
        )
