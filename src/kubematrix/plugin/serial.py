"""A run in one process: -n 0."""

from collections.abc import Generator

import pytest

from kubematrix.plugin.cluster_manager import ClusterManager
from kubematrix.plugin.collection import JOB
from kubematrix.plugin.dispatch import LOCAL
from kubematrix.plugin.execution import EXECUTION


class Serial:
    def __init__(self, fleet: ClusterManager) -> None:
        self._clusters = fleet

    @pytest.hookimpl(wrapper=True, trylast=True)  # within pytest-cov's, so that teardowns are counted
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        if not session.testsfailed or session.config.option.continue_on_collection_errors:
            self._clusters.sites[LOCAL] = self._clusters.pool
            self._clusters.plan([item.stash[JOB] for item in session.items if JOB in item.stash], serial=True)
        try:
            return (yield)
        finally:
            self._clusters.pool.problems += session.config.stash[EXECUTION].wind_up(session)

    @pytest.hookimpl(wrapper=True, tryfirst=True)  # around pytest-timeout's
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if job := item.stash.get(JOB, None):
            with self._clusters.changed:
                self._clusters.dispatcher.begin(job)
        done = yield
        if job:
            group = self._clusters.dispatcher.group_of(job)
            if group and not group.waiting and group.started and group.started.access:
                self._clusters.pool.problems += item.config.stash[EXECUTION].undo_set_ups(group.started.access.folder)
            self._clusters.finish(job)
        return done
