"""The controller's clusters: carries out the dispatcher's decisions, on this machine and on remote ones."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from kubematrix.backends.concurrency import cores
from kubematrix.backends.pool import Pool, Started
from kubematrix.model.results import ClusterRecord
from kubematrix.model.spec import Spec
from kubematrix.options.settings import Settings
from kubematrix.plugin.collector import ResultCollector
from kubematrix.plugin.dispatch import LOCAL, Dispatcher, Group
from kubematrix.plugin.jobs import Job


class Host(Protocol):
    """A machine on which clusters run."""

    def start(self, spec: Spec, done: Callable[[Started], None]) -> None: ...

    def stop(
        self, key: str, *, logs: Path | None, keep: bool, done: Callable[[], None], check: Path | None = None
    ) -> None: ...


class ClusterManager:
    """Clusters start and stop in other threads, so every method takes `changed`'s lock."""

    def __init__(self, settings: Settings, pool: Pool, ledger: ResultCollector) -> None:
        self._settings, self.pool, self._collector = settings, pool, ledger
        self.dispatcher = Dispatcher([], 0, 0, True)
        self.sites: dict[str, Host] = {}
        self.changed = threading.Condition()
        self.on_change: Callable[[], None] = lambda: None
        self._records: dict[str, ClusterRecord] = {}
        self._closing = False

    def plan(self, jobs: list[Job], *, serial: bool) -> None:
        with self.changed:
            # A serial run needs only its current cluster and the next.
            most = min(self._settings.max_clusters, 2) if serial else self._settings.max_clusters
            # A start waits for a third of its time, so one more than the cores keeps them busy.
            self.dispatcher = Dispatcher(jobs, most, cores() + 1, in_order=serial)
            self._collector.plan(jobs, serial=serial)
            if LOCAL in self.sites:
                self.pool.prefetch([group.spec for group in self.dispatcher.groups])
            self.advance()

    def advance(self) -> None:
        with self.changed:
            for group in self.dispatcher.to_stop():
                self._stop(group)
            for group in [] if self._closing else self.dispatcher.to_start(list(self.sites)):
                self._records[group.spec.key] = self._collector.cluster_starting(group.spec, group.site)
                self.sites[group.site].start(group.spec, partial(self._started, group))

    def wait_for(self, job: Job) -> Started:
        """For a serial run: blocks until this job's cluster has started or failed to."""
        group = self.dispatcher.group_of(job)
        assert group
        with self.changed:
            while not group.started:
                self.changed.wait(1)
            return group.started

    def finish(self, job: Job, *, crashed: bool = False) -> None:
        with self.changed:
            self.dispatcher.finish(job)
            if group := self.dispatcher.group_of(job):
                group.failed = group.failed or crashed or self._collector.went_wrong(job)
            self.advance()

    def close(self) -> None:
        """Ends every cluster that is left, as after -x or Ctrl-C."""
        with self.changed:
            self._closing = True
            for group in self.dispatcher.groups:
                group.failed = group.failed or any(map(self._collector.went_wrong, group.running))
                if group.state == "ready" and group.site == LOCAL:
                    group.state = "stopping"
                    self._stop(group)
        self.pool.close()

    def _started(self, group: Group, started: Started) -> None:
        with self.changed:
            if self._closing:
                return
            group.state, group.started = "ready", started
            self._collector.cluster_started(self._records[group.spec.key], started)
            self._notify()

    def _stop(self, group: Group) -> None:
        record = self._records[group.spec.key]
        folder = self._collector.logs_folder(record) if record.name else None
        keep = self._settings.keep and group.failed
        self.sites[group.site].stop(
            group.spec.key,
            logs=folder if group.failed else None,
            keep=keep,
            done=partial(self._stopped, group),
            check=None if self._closing else folder,
        )

    def _stopped(self, group: Group) -> None:
        with self.changed:
            group.state = "stopped"
            self._collector.cluster_stopped(self._records[group.spec.key])
            self._notify()

    def _notify(self) -> None:
        self.advance()
        self.changed.notify_all()
        self.on_change()
