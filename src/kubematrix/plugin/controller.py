"""The beginning and the end of a run: signals, the report, the summary and the exit status."""

import shlex
from collections.abc import Generator
from typing import Any

import msgspec
import pytest

from kubematrix.model.errors import KubematrixError
from kubematrix.model.results import Result, Results
from kubematrix.model.verdict import objections
from kubematrix.plugin.display import Display
from kubematrix.plugin.execution import RESULT
from kubematrix.plugin.fleet import Fleet
from kubematrix.plugin.ledger import Ledger
from kubematrix.plugin.signals import Interruption
from kubematrix.report import terminal

_FINISHED = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class Controller:
    def __init__(self, fleet: Fleet, ledger: Ledger, display: Display, baselines: list[Results]) -> None:
        self._baselines = baselines
        self._fleet, self._ledger, self._display = fleet, ledger, display
        self._interruption = Interruption()
        self._other_failures = 0

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self, session: pytest.Session) -> Generator[None]:
        self._interruption.install()
        if self._display.enabled and (reporter := session.config.pluginmanager.getplugin("terminalreporter")):
            reporter.showfspath = reporter._show_progress_info = False
        with self._interruption.prevailing():
            yield

    def pytest_report_header(self) -> list[str]:
        results = self._ledger.results
        versions = ", ".join(column.version for column in results.columns)
        return [f"kubematrix: Kubernetes {versions} on {results.columns[0].backend}"]

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Generator[None, Any, Any]:
        category, letter, word = yield
        return category, "" if self._display.enabled and report.nodeid in self._ledger.jobs else letter, word

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._ledger.results.problems.append(f"{report.nodeid or 'the tests'} could not be collected")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        job = self._ledger.jobs.get(report.nodeid)
        if job and (encoded := getattr(report, RESULT, None)):
            self._ledger.add(report.nodeid, msgspec.json.decode(encoded, type=Result))
        elif job and report.failed:  # a crashed worker, or a failed subtest
            self._ledger.add(report.nodeid, job.result("error", str(report.longrepr)[-2000:]))
        elif report.failed:
            self._other_failures += 1

    @pytest.hookimpl(tryfirst=True)  # before xdist waits for its workers, whose tests end with their clusters
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self._close()
        results = self._ledger.results
        results.problems += self._fleet.pool.problems
        if self._other_failures:
            results.problems.append(f"{self._other_failures} tests that use no cluster failed")
        self._ledger.close(interrupted=exitstatus not in _FINISHED)
        try:
            self._ledger.folder.write(results)
        except KubematrixError as error:
            results.problems.append(str(error))
        if objections(results) and exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter, exitstatus: int) -> None:
        if exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        writer = terminalreporter._tw
        terminalreporter.section("Kubernetes matrix")
        results, baselines = self._ledger.results, self._baselines
        writer.write(terminal.render(results, width=writer.fullwidth, colour=writer.hasmarkup, baselines=baselines))
        for access in self._fleet.pool.kept:
            writer.line(f"kept {access.name}: export KUBECONFIG={shlex.quote(access.kubeconfig)}")
        if self._fleet.pool.kept:
            writer.line("End the kept clusters with: kubematrix down --all")
        writer.line(f"report: {self._ledger.folder.path / 'index.html'}")

    def pytest_unconfigure(self) -> None:
        self._close()  # again, for a session that failed to start
        self._interruption.restore()

    def _close(self) -> None:
        self._interruption.ending = True
        self._fleet.close()
        self._display.close()
