"""The beginning and the end of a run: signals, the report, the summary and the exit status."""

from collections.abc import Generator
from typing import Any

import msgspec
import pytest

from kubematrix import sudo
from kubematrix.backends.pool import describe_kept
from kubematrix.model.errors import KubematrixError
from kubematrix.model.results import Result, Results
from kubematrix.model.verdict import objections
from kubematrix.plugin import private
from kubematrix.plugin.cluster_manager import ClusterManager
from kubematrix.plugin.collector import ResultCollector
from kubematrix.plugin.display import Display
from kubematrix.plugin.execution import RESULT
from kubematrix.report import terminal
from kubematrix.signals import Interruption

_FINISHED = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
_BLAMELESS = (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED)


class Controller:
    def __init__(
        self, fleet: ClusterManager, ledger: ResultCollector, display: Display, baselines: list[Results]
    ) -> None:
        self._baselines = baselines
        self._clusters, self._collector, self._display = fleet, ledger, display
        self._interruption = Interruption()
        self._other_failures = 0
        self._is_typo = False
        """It selected no test, and nothing else went wrong."""

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self, session: pytest.Session) -> Generator[None]:
        self._interruption.install()
        if self._display.enabled and (reporter := session.config.pluginmanager.getplugin("terminalreporter")):
            private.hide_progress(reporter)
        try:
            with self._interruption.prevailing():
                yield
        except pytest.UsageError:
            self._collector.folder.earlier.restore()
            raise

    def pytest_report_header(self) -> list[str]:
        results = self._collector.results
        versions = ", ".join(column.version for column in results.columns)
        lines = [f"Kubernetes {versions} on {results.columns[0].backend}", *results.notes]
        return [f"kubematrix: {line}" for line in lines]

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Generator[None, Any, Any]:
        category, letter, word = yield
        return category, "" if self._display.enabled and report.nodeid in self._collector.jobs else letter, word

    def pytest_enter_pdb(self) -> None:
        self._display.hold()

    def pytest_leave_pdb(self) -> None:
        self._display.resume()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._collector.results.problems.append(f"{report.nodeid or 'the tests'} could not be collected")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        job = self._collector.jobs.get(report.nodeid)
        encoded, is_rerun = getattr(report, RESULT, None), str(report.outcome) == "rerun"
        if not job:
            self._other_failures += report.failed
            return
        if encoded:
            result = msgspec.json.decode(encoded, type=Result)
        elif encoded is None and (report.failed or is_rerun):  # a crashed worker
            result = job.result("error", str(report.longrepr)[-2000:])
        else:
            return
        if is_rerun:
            self._collector.will_retry(report.nodeid, getattr(report, "rerun", None), result)
        else:
            self._collector.add(report.nodeid, result)

    @pytest.hookimpl(tryfirst=True)  # before xdist waits for its workers, whose tests end with their clusters
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self._close()
        results = self._collector.results
        results.problems += self._clusters.pool.problems
        for record in results.clusters:
            record.kept = any(access.name == record.name for access in self._clusters.pool.kept)
        if self._other_failures:
            results.problems.append(f"{self._other_failures} tests that use no cluster failed")
        self._collector.close(interrupted=exitstatus not in _FINISHED)
        self._is_typo = exitstatus in _BLAMELESS and not (self._collector.jobs or results.problems)
        self._settle_folder()
        if objections(results) and exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter, exitstatus: int) -> None:
        if exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        writer = terminalreporter.config.get_terminal_writer()
        terminalreporter.section("Kubernetes matrix")
        results, baselines = self._collector.results, self._baselines
        writer.write(terminal.render(results, width=writer.fullwidth, colour=writer.hasmarkup, baselines=baselines))
        for line in describe_kept(self._clusters.pool.kept):
            writer.line(line)
        path = self._collector.folder.path
        writer.line(f"No test ran, so {path} is as it was." if self._is_typo else f"report: {path / 'index.html'}")

    def pytest_unconfigure(self) -> None:
        self._close()  # again, for a session that failed to start
        self._collector.folder.earlier.discard()
        self._interruption.restore()

    @pytest.hookimpl(specname="pytest_unconfigure", trylast=True)
    def pytest_hand_back(self, config: pytest.Config) -> None:
        sudo.hand_back_project(config.rootpath)

    def _settle_folder(self) -> None:
        folder, results = self._collector.folder, self._collector.results
        if self._is_typo:
            return folder.earlier.restore()
        folder.earlier.discard()
        try:
            folder.write(results)
        except KubematrixError as error:
            results.problems.append(str(error))

    def _close(self) -> None:
        self._interruption.ending = True
        self._clusters.close()
        self._display.close()
