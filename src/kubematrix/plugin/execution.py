"""Runs jobs, wherever tests run, and makes pytest's report agree with the cell."""

import re
import traceback
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

import msgspec
import pytest

from kubematrix import backends
from kubematrix.backends.pool import Started
from kubematrix.client.evidence import Recorder
from kubematrix.model.errors import KubematrixError
from kubematrix.model.known import excuse
from kubematrix.model.results import Result
from kubematrix.model.verdict import fails_run
from kubematrix.options.settings import Settings
from kubematrix.plugin import private
from kubematrix.plugin.attempt import Attempt, Connection
from kubematrix.plugin.collection import JOB
from kubematrix.plugin.deadline import Deadline, clock_stopped
from kubematrix.plugin.deadline import Overdue as Overdue
from kubematrix.plugin.fixtures import ATTEMPT, SCOPES
from kubematrix.plugin.jobs import Job
from kubematrix.plugin.scopes import Scopes
from kubematrix.testing import once

RESULT = "kubematrix_result"
"""The attribute of a pytest report that carries the cell, as JSON. It is empty on a subtest's."""
EXECUTION = pytest.StashKey["Execution"]()
_TOO_NARROW = re.compile(r"ScopeMismatch: .* function scoped fixture (cluster|namespace) with a (\w+) scoped")


class Execution:
    def __init__(self, settings: Settings, cluster_for: Callable[[Job], Started]) -> None:
        self._settings, self._cluster_for = settings, cluster_for
        self._connections: dict[str, Connection] = {}
        self._connection: Connection | str | None = None
        self._deadline, self._scopes = Deadline(settings.timeout), Scopes()
        self._recorder = Recorder()
        """The latest test's."""
        self._in_call = False

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[EXECUTION], config.stash[SCOPES] = self, self._scopes
        config.pluginmanager.register(self._scopes)

    def leave_for(self, session: pytest.Session, following: pytest.Item | None) -> list[str]:
        """Ends the fixtures that the following test doesn't share. Returns the problems, which are no test's."""
        return self._tear_down("fixture", partial(private.tear_down_for, session, following))

    def undo_set_ups(self, cluster_folder: str) -> list[str]:
        """Those that `cluster.once` made in this process. Returns the problems."""
        undoings = once.take_undoings(cluster_folder)
        return [problem for name, undo in undoings for problem in self._tear_down(f"set-up {name!r}", undo)]

    def wind_up(self, session: pytest.Session) -> list[str]:
        """For a run that stops early: the user's teardowns that want their cluster. Returns the problems."""
        if not (self._scopes.are_open or once.clusters_to_undo()):
            return []
        problems = self.leave_for(session, None)
        return problems + [problem for folder in once.clusters_to_undo() for problem in self.undo_set_ups(folder)]

    def pytest_enter_pdb(self) -> None:
        self._deadline.lift()

    @pytest.hookimpl(wrapper=True, tryfirst=True)  # so that pytest-timeout doesn't count the wait for a cluster
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        job = item.stash.get(JOB, None)
        self._connection = self._connect(job) if job and job.spec else None
        try:
            return (yield)
        finally:
            if ATTEMPT in item.stash:
                del item.stash[ATTEMPT]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        job = item.stash.get(JOB, None)
        self._deadline.begin_test(lifted=not job or item.config.option.usepdb)
        self._scopes.begin_test(None)
        if job:
            item.stash[ATTEMPT] = Attempt(job, self._connection, item.path)  # here, as a rerun is a new one
            self._recorder = item.stash[ATTEMPT].recorder
        try:
            with self._deadline.of_test():
                yield
        except pytest.fail.Exception as error:
            if found := _TOO_NARROW.match(str(error)):
                error.msg = _wider_advice(*found.groups()) + str(error).partition("object. ")[2]
            raise

    @pytest.hookimpl(specname="pytest_runtest_setup")  # after skip markers, and before any fixture
    def pytest_open_attempt(self, item: pytest.Item) -> None:
        if attempt := item.stash.get(ATTEMPT, None):
            attempt.open()
            self._scopes.begin_test(attempt)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        self._in_call = True
        try:
            with self._deadline.of_test():
                yield
        finally:
            self._in_call = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        with self._deadline.of_teardown("test's teardown"):
            yield

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        attempt = item.stash.get(ATTEMPT, None)
        error = call.excinfo.value if call.excinfo else None
        if attempt and self._in_call:  # a subtest's
            if not isinstance(error, pytest.skip.Exception):
                attempt.failed_subtest = attempt.failed_subtest or error
            _scrub(report, attempt)
            setattr(report, RESULT, "")
        elif attempt and (error or call.when == "call"):
            if call.when == "call" and (error is None or isinstance(error, pytest.skip.Exception)):
                error = attempt.failed_subtest or error
            with clock_stopped():
                result = self._conclude(attempt, report, error)
            shown = error if call.excinfo and call.excinfo.value is error else None  # a subtest has its own report
            self._rewrite(report, item, attempt, result, shown)
            private.tell_rerunfailures(item, report)
            setattr(report, RESULT, msgspec.json.encode(result).decode())
        return report

    def _conclude(self, attempt: Attempt, report: pytest.TestReport, error: BaseException | None) -> Result:
        result = attempt.conclude(error, in_test=report.when == "call")
        strictly = report.failed and report.longreprtext.startswith("[XPASS(strict)]")
        if attempt.is_excusable and (strictly or hasattr(report, "wasxfail")):
            why = report.longreprtext.removeprefix("[XPASS(strict)]").strip() if strictly else report.wasxfail
            result.outcome, result.reason = "known", f"{why or 'marked xfail'}: {result.reason}"
        elif report.failed and result.outcome == "pass":  # as for a strict xfail that passed
            result.outcome, result.reason = "fail", str(report.longrepr)
        excuse(result, [*self._settings.known, *attempt.job.known], attempt.unredacted_reason)
        attempt.rule_out_slowness(result, error)
        return result

    def _tear_down(self, what: str, work: Callable[[], None]) -> list[str]:
        self._deadline.begin_test(lifted=False)
        try:
            with self._deadline.of_teardown("teardown"):
                work()
        except (KeyboardInterrupt, pytest.exit.Exception):
            raise
        except BaseException as error:
            return [self._recorder.scrub(f"a {what} failed in its teardown: {_describe(error)}")]
        return []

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
        report.outcome = "failed"
        _scrub(report, attempt)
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


def _scrub(report: pytest.TestReport, attempt: Attempt) -> None:
    if not report.skipped and (clean := attempt.recorder.scrub(report.longreprtext)) != report.longreprtext:
        report.longrepr = clean


def _describe(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return "; ".join(map(_describe, error.exceptions))
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}:{place.lineno}, in {place.name})"


def _wider_advice(name: str, scope: str) -> str:
    wider = "module_cluster" if scope in ("class", "module") else "session_cluster"
    how = f"{wider}, and call its new_namespace()" if name == "namespace" else wider
    return f"{name} lasts for one test, so a {scope}'s fixture can't use it. Ask for {how}, or use cluster.once.\n"
