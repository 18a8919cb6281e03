"""Runs jobs, wherever tests run, and makes pytest's report agree with the cell."""

import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager

import msgspec
import pytest

from kubematrix import backends
from kubematrix.backends.pool import Started
from kubematrix.model.deadlines import scaled
from kubematrix.model.errors import KubematrixError
from kubematrix.model.known import excuse
from kubematrix.model.results import Result
from kubematrix.model.verdict import fails_run
from kubematrix.options.settings import Settings
from kubematrix.plugin.attempt import Attempt, Connection
from kubematrix.plugin.collection import JOB
from kubematrix.plugin.fixtures import ATTEMPT
from kubematrix.plugin.jobs import Job

RESULT = "kubematrix_result"
"""The attribute of a pytest report that carries the cell, as JSON."""


_SPENT = pytest.StashKey[float]()
"""By its set-up, which shares one deadline with the call."""
_TEARDOWN_SECONDS = 90


class Overdue(BaseException):
    """Not an Exception, so that a test's own `except` can't swallow it."""


class Execution:
    def __init__(self, settings: Settings, cluster_for: Callable[[Job], Started]) -> None:
        self._settings, self._cluster_for = settings, cluster_for
        self._connections: dict[str, Connection] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if job := item.stash.get(JOB, None):
            item.stash[ATTEMPT] = Attempt(job, self._connect(job) if job.spec else None, item.path)
        try:
            return (yield)
        finally:
            if job:
                del item.stash[ATTEMPT]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        item.stash[_SPENT] = 0.0
        with self._deadline(item, self._settings.timeout):
            yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        with self._deadline(item, self._settings.timeout):
            yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        item.stash[_SPENT] = 0.0
        with self._deadline(item, max(self._settings.timeout, _TEARDOWN_SECONDS), "test's teardown"):
            yield

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        attempt = item.stash.get(ATTEMPT, None)
        error = call.excinfo.value if call.excinfo else None
        if attempt and (error or call.when == "call"):
            result = attempt.conclude(error, in_test=call.when == "call")
            if hasattr(report, "wasxfail") and result.outcome == "fail":
                result.outcome, result.reason = "known", f"{report.wasxfail or 'marked xfail'}: {result.reason}"
            elif report.failed and result.outcome == "pass":  # a strict xfail that passed
                result.outcome, result.reason = "fail", str(report.longrepr)
            excuse(result, [*self._settings.known, *attempt.job.known], attempt.unredacted_reason)
            attempt.rule_out_slowness(result, error)
            self._rewrite(report, item, attempt, result, error)
            setattr(report, RESULT, msgspec.json.encode(result).decode())
        return report

    def _rewrite(
        self,
        report: pytest.TestReport,
        item: pytest.Item,
        attempt: Attempt,
        result: Result,
        error: BaseException | None,
    ) -> None:
        if result.outcome == "pass":
            return
        summary = f"{result.behaviour} on {result.version}: {result.outcome}: {result.reason}"
        vars(report).pop("wasxfail", None)
        if not fails_run(result.outcome, self._settings.strict):
            report.outcome = "skipped"
            if result.outcome == "known":
                report.wasxfail, report.longrepr = result.reason or "", summary
            else:
                report.longrepr = (str(item.path), (item.location[1] or 0) + 1, result.reason or "")
            return
        own_fault = error is None or isinstance(error, KubematrixError) or result.outcome not in ("fail", "error")
        if own_fault or (result.reason or "").startswith(("the cluster broke", "too slow")):
            report.longrepr = summary
        elif (clean := attempt.recorder.scrub(report.longreprtext)) != report.longreprtext:
            report.longrepr = clean
        report.outcome = "failed"
        report.sections += [(entry.title, entry.detail) for entry in result.evidence if entry.kind == "event"]

    def _connect(self, job: Job) -> Connection | str:
        started = self._cluster_for(job)
        if not started.access:
            # The whole error is shown once, for the cluster.
            return (started.error or "").partition("\n")[0].partition(" The end of ")[0]
        if started.access.name not in self._connections:
            try:
                self._connections[started.access.name] = Connection(backends.attach(started.access))
            except (KubematrixError, OSError) as error:
                return f"the cluster can't be reached: {error}"
        return self._connections[started.access.name]

    @contextmanager
    def _deadline(self, item: pytest.Item, limit: int, what: str = "test") -> Iterator[None]:
        def expire(*_: object) -> None:
            raise Overdue(f"the {what} took more than {seconds:g} s. Raise --k8s-timeout if it needs to.")

        seconds, began = scaled(limit), time.monotonic()
        usable = hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()
        if JOB not in item.stash or not usable or item.config.option.usepdb or signal.getitimer(signal.ITIMER_REAL)[0]:
            yield
            return
        previous = signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, max(seconds - item.stash.get(_SPENT, 0.0), 0.001))
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            item.stash[_SPENT] = time.monotonic() - began
            signal.signal(signal.SIGALRM, previous)
