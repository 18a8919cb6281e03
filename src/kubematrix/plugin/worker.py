"""An xdist worker's side: it runs the jobs it is sent, and on a remote machine it may own the clusters."""

import gc
import os
import signal
import tempfile
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import pytest

from kubematrix.backends.base import Backend
from kubematrix.backends.pool import Pool, Started
from kubematrix.plugin import messages
from kubematrix.plugin.collection import JOB
from kubematrix.plugin.execution import EXECUTION, Execution
from kubematrix.plugin.jobs import Job
from kubematrix.plugin.private import Pause
from kubematrix.plugin.prompt import WorkersEnd
from kubematrix.signals import Interruption
from kubematrix.testing import once


class Worker:
    def __init__(self, channel: Any, backend: Backend) -> None:
        self._channel, self._pool = channel, Pool(backend)
        self._clusters: dict[str, Started] = {}
        self._interruption = Interruption()
        self._held: dict[str, str] = {}
        """The folder of each cluster that has set-ups of ours to undo, by its key."""
        self._to_undo: SimpleQueue[str] = SimpleQueue()
        self._prompt = WorkersEnd(self._send)
        channel.setcallback(self._receive)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.pluginmanager.register(self._prompt)

    def cluster_for(self, job: Job) -> Started:
        return self._clusters[job.nodeid]

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        """What is imported and collected stays to the end. Looking for garbage in it again and again is wasted."""
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return (yield)
        finally:
            gc.freeze()
            if was_enabled:
                gc.enable()

    @pytest.hookimpl(tryfirst=True)  # before xdist tells the controller that we are ready
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        jobs = [item.stash[JOB] for item in session.items if JOB in item.stash]
        self._send(messages.Collected(messages.this_site(), jobs))

    @pytest.hookimpl(wrapper=True, trylast=True)  # within pytest-cov's, so that teardowns are counted
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self._interruption.install()
        session.items.append(Pause.from_parent(session, name="pause"))
        execution = session.config.stash[EXECUTION]
        try:
            done = yield
            self._report(execution.leave_for(session, None))
            # If the run is stopping early, other workers' tests may still stand on our set-ups.
            self._send(messages.Leaving())
            while self._held and not self._channel.isclosed():
                with suppress(Empty):
                    self._undo(execution, self._to_undo.get(timeout=1))
            return done
        finally:
            execution.wind_up(session)  # after an interruption the clusters are going, so failures are no news

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        return True if isinstance(item, Pause) else None

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_protocol")
    def pytest_use_pauses(self, item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None, object, object]:
        if isinstance(item, Pause):
            execution = item.config.stash[EXECUTION]
            self._report(execution.leave_for(item.session, nextitem))
            while not self._to_undo.empty():
                self._undo(execution, self._to_undo.get())
        elif isinstance(nextitem, Pause):
            # Whether the module's fixtures are still wanted is known only once the pause is over.
            job = item.stash.get(JOB, None)
            nextitem.parent = item.parent if job and job.users_file else item.session
        return (yield)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        started = self._clusters.get(nodeid)
        if started and started.access and started.access.folder in once.clusters_to_undo():
            if started.key not in self._held:
                self._held[started.key] = started.access.folder
                self._send(messages.Holding(started.key))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._interruption.ending = True
        self._pool.close()

    def _receive(self, data: bytes) -> None:
        match messages.decode(data):
            case messages.Abandon() if not self._interruption.ending:
                os.kill(os.getpid(), signal.SIGINT)
            case messages.UseCluster(nodeid, started):
                self._clusters[nodeid] = started
            case messages.Typed(line):
                self._prompt.typed.put(line)
            case messages.Undo(key):
                self._to_undo.put(key)
            case messages.StartCluster(spec):
                self._pool.start(spec, lambda started: self._send(messages.ClusterStarted(started)))
            case messages.StopCluster(key, logs, keep, check):
                self._stop(key, logs, keep, check)

    def _undo(self, execution: Execution, key: str) -> None:
        self._report(execution.undo_set_ups(self._held.pop(key)))
        self._send(messages.Undone(key))

    def _report(self, problems: list[str]) -> None:
        for problem in problems:
            self._send(messages.Problem(problem))

    def _stop(self, key: str, logs: bool, keep: bool, check: bool) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="kubematrix-")
        folder = Path(scratch.name)

        def report() -> None:
            with scratch:
                files = [path for path in folder.rglob("*") if path.is_file()]
                texts = {path.relative_to(folder).as_posix(): path.read_text("utf-8", "replace") for path in files}
            problems, self._pool.problems = self._pool.problems, []
            self._send(messages.ClusterStopped(key, texts, problems))

        self._pool.stop(key, logs=folder if logs else None, keep=keep, done=report, check=folder if check else None)

    def _send(self, message: messages.Message) -> None:
        if not self._channel.isclosed():
            self._channel.send(messages.encode(message))
