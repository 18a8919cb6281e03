"""A run in one process: -n 0."""

from collections.abc import Generator

import pytest

from kubematrix.plugin.collection import JOB
from kubematrix.plugin.dispatch import LOCAL
from kubematrix.plugin.fleet import Fleet


class Serial:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        if not session.testsfailed or session.config.option.continue_on_collection_errors:
            self._fleet.sites[LOCAL] = self._fleet.pool
            self._fleet.plan([item.stash[JOB] for item in session.items if JOB in item.stash], serial=True)
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if job := item.stash.get(JOB, None):
            with self._fleet.changed:
                self._fleet.dispatcher.begin(job)
        done = yield
        if job:
            self._fleet.finish(job)
        return done
