"""The clusters of fixtures that outlast a test: `module_cluster` and `session_cluster`.

A fixture's value can't leave its process. So a cluster's tests that use these run in one process, one after another,
and the fixtures end with the last of them, while that cluster still runs.
"""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pytest

from kubematrix.model.errors import InputError
from kubematrix.plugin import private
from kubematrix.plugin.attempt import Attempt, folders_beside
from kubematrix.plugin.collection import JOB
from kubematrix.plugin.fixtures import WIDE
from kubematrix.testing import Cluster
from kubematrix.testing.objects import Context


class Scopes:
    def __init__(self) -> None:
        self._attempt: Attempt | None = None
        self._contexts: list[Context] = []
        self._endings = ExitStack()
        self.are_open = False
        self._cluster_is_wanted_again = True

    def begin_test(self, attempt: Attempt | None) -> None:
        self._attempt, self._cluster_is_wanted_again = attempt, True
        if attempt:
            for context in self._contexts:
                attempt.adopt(context)

    @pytest.hookimpl(wrapper=True, trylast=True)  # within the deadline, and the capture of output
    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None]:
        is_last = _cluster_of(item) is None or _cluster_of(item) != _cluster_of(nextitem)
        may_be_rerun = self._attempt is not None and self._attempt.outcome != "pass"
        self._cluster_is_wanted_again = not is_last or may_be_rerun
        try:
            yield
        finally:
            if is_last:
                self.are_open = False
                self._endings.close()

    @contextmanager
    def cluster(self, name: str) -> Iterator[Cluster]:
        if not (self._attempt and self._attempt.job.scoped):
            raise InputError(f"name {name} as an argument, so that the test gets a version and its turn.")
        context = self._attempt.lasting_context()
        self._contexts.append(context)
        cluster = Cluster(context)
        try:
            yield cluster
        finally:
            self._contexts = [other for other in self._contexts if other is not context]
            cluster.clean_up(wait=self._cluster_is_wanted_again)  # as the next module may make the same objects

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        if fixturedef.scope == "function":
            return (yield)
        # Its files lie beside it, wherever the test is that happens to come first.
        for context in self._contexts:
            context.template_folders = [*folders_beside(private.file_of(fixturedef)), *context.template_folders]
        try:
            return (yield)
        finally:
            # Also one that doesn't name the cluster. It may have found it by a variable, such as KUBECONFIG, and
            # would then lead the next version's tests to this one.
            if self._contexts or fixturedef.argname in WIDE:
                self.are_open = True
                self._endings.callback(private.ending_of(fixturedef, request))


def _cluster_of(item: pytest.Item | None) -> str | None:
    job = item.stash.get(JOB, None) if item else None
    return job.spec.key if job and job.scoped and job.spec else None
