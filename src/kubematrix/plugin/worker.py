"""An xdist worker's side: it runs the jobs it is sent, and on a remote machine it may own the clusters."""

import gc
import os
import signal
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from kubematrix.backends.base import Backend
from kubematrix.backends.pool import Pool, Started
from kubematrix.plugin import messages
from kubematrix.plugin.collection import JOB
from kubematrix.plugin.jobs import Job
from kubematrix.plugin.private import Pause
from kubematrix.signals import Interruption


class Worker:
    def __init__(self, channel: Any, backend: Backend) -> None:
        self._channel, self._pool = channel, Pool(backend)
        self._clusters: dict[str, Started] = {}
        self._interruption = Interruption()
        channel.setcallback(self._receive)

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

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self._interruption.install()
        session.items.append(Pause.from_parent(session, name="pause"))
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        return True if isinstance(item, Pause) else None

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
            case messages.StartCluster(spec):
                self._pool.start(spec, lambda started: self._send(messages.ClusterStarted(started)))
            case messages.StopCluster(key, logs, keep, check):
                self._stop(key, logs, keep, check)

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
