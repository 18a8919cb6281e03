"""Gathers the run's results on the controller, and keeps them on disk as they arrive."""

import datetime
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from kubematrix import __version__
from kubematrix.backends.pool import Started
from kubematrix.backends.selection import extrapolation_notes
from kubematrix.files import data_file
from kubematrix.model.coverage import Figure
from kubematrix.model.errors import KubematrixError
from kubematrix.model.known import stale
from kubematrix.model.results import FORMAT, ClusterRecord, Result, Results, Shard
from kubematrix.model.spec import Spec
from kubematrix.model.verdict import fails_run
from kubematrix.model.versions import Version
from kubematrix.options.settings import Settings
from kubematrix.plugin.display import Display
from kubematrix.plugin.estimate import forecast
from kubematrix.plugin.jobs import Job
from kubematrix.report.folder import ReportFolder
from kubematrix.report.order import in_order

_SAVE_SECONDS = 2.0
_WORK_PER_SAVE = 50
"""A save is followed by this many times its length without one, so that saving stays a small share of any run."""


class ResultCollector:
    def __init__(self, settings: Settings, folder: ReportFolder, display: Display) -> None:
        self.folder, self._display, self._known = folder, display, settings.known
        self.results = Results(
            format=FORMAT,
            complete=False,
            clusters=[],
            results=[],
            columns=settings.columns,
            unavailable=settings.skipped,
            notes=[*settings.notes, *extrapolation_notes(column.version for column in settings.columns)],
            strict=settings.strict,
            started=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            kubematrix=__version__,
        )
        self.jobs: dict[str, Job] = {}
        self._cells: dict[str, Result] = {}
        self._retried: dict[str, dict[object, Result]] = {}
        self._began = time.monotonic()
        self._next_save = self._began + _SAVE_SECONDS
        self._shard = settings.shard
        self._lock = threading.RLock()

    def plan(self, jobs: list[Job], *, serial: bool = False) -> None:
        self.jobs = {job.nodeid: job for job in jobs}
        rows = {job.behaviour.id: job.behaviour for job in sorted(jobs, key=lambda job: job.position)}
        self.results.behaviours = in_order(rows.values())
        if jobs:
            self.folder.earlier.discard()
        if any(not row.test for row in rows.values()):
            minors = {str(Version.parse(column.version).line) for column in self.results.columns}
            figures = msgspec.json.decode(data_file("coverage.json").read_bytes(), type=list[Figure])
            self.results.coverage = [figure for figure in figures if figure.after in minors]
        if jobs and self._shard:
            index, count = self._shard
            self.results.shards = [
                Shard(
                    version=one.version, backend=one.backend, index=index, count=count, fingerprint=jobs[0].fingerprint
                )
                for one in self.results.columns
            ]
        self._display.plan(jobs, forecast(jobs, serial=serial))

    def add(self, nodeid: str, result: Result) -> None:
        """A later result for a cell, from its teardown, replaces the earlier."""
        with self._lock:
            earlier = self._cells.get(nodeid)
            if earlier and earlier.outcome in ("fail", "error"):
                earlier.reason = f"{earlier.reason}\nAfterwards: {result.reason}"
                return
            if tries := list(self._retried.get(nodeid, {}).values()):
                story = f"This was try {len(tries) + 1}. The first ended as {tries[0].outcome}: {tries[0].reason}"
                result.reason = f"{result.reason}\n{story}" if result.reason else story
            result.started = round(max(self._now() - result.seconds, 0), 2)
            self._cells[nodeid] = result
            self._display.result(result, replaces=earlier)
            if time.monotonic() > self._next_save:
                self._save_so_far()

    def will_retry(self, nodeid: str, number: int | None, result: Result) -> None:
        """A try that pytest-rerunfailures sets aside. It can fail twice: in its call, and in its teardown."""
        with self._lock:
            self._retried.setdefault(nodeid, {}).setdefault(object() if number is None else number, result)
            if earlier := self._cells.pop(nodeid, None):
                self._display.withdraw(earlier)

    def went_wrong(self, job: Job) -> bool:
        result = self._cells.get(job.nodeid)
        return result is not None and fails_run(result.outcome, strict=False)

    def cluster_starting(self, spec: Spec, site: str) -> ClusterRecord:
        column = next(column for column in self.results.columns if column.version == spec.release)
        record = ClusterRecord(
            version=spec.release,
            requested=column.requested,
            backend=column.backend,
            nodes=spec.nodes,
            site=site,
            started=self._now(),
        )
        self.results.clusters.append(record)
        self._display.cluster(record)
        return record

    def cluster_started(self, record: ClusterRecord, started: Started) -> None:
        record.error = started.error
        if started.access:
            record.name, record.ready_seconds = started.access.name, round(started.seconds, 2)
            record.started = round(max(self._now() - started.seconds, 0), 2)
        self._display.cluster(record)

    def cluster_stopped(self, record: ClusterRecord) -> None:
        record.stopped = self._now()
        if record.logs and not (self.folder.path / record.logs).is_dir():
            record.logs = None

    def logs_folder(self, record: ClusterRecord) -> Path:
        record.logs = f"logs/{record.name}"
        return self.folder.path / record.logs

    def close(self, *, interrupted: bool) -> None:
        with self._lock:
            self._bring_up_to_date()
            in_markers = {entry for job in self.jobs.values() for entry in job.known}
            self.results.notes += stale(self.results.results, [*self._known, *in_markers])
            self.results.complete = not interrupted and len(self._cells) == len(self.jobs)

    def _save_so_far(self) -> None:
        began = time.monotonic()
        self._bring_up_to_date()
        with suppress(KubematrixError):  # the last write meets the same obstacle, and reports it
            self.folder.write_results(self.results)
        ended = time.monotonic()
        self._next_save = ended + max(_SAVE_SECONDS, _WORK_PER_SAVE * (ended - began))

    def _bring_up_to_date(self) -> None:
        self.results.seconds = self._now()
        self.results.results = [self._cells[nodeid] for nodeid in self.jobs if nodeid in self._cells]

    def _now(self) -> float:
        return round(time.monotonic() - self._began, 2)
