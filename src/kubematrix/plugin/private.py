"""All that we use of pytest and xdist beyond their documented API. It loads in every pytest run.

What only improves a message or the display does without where a version lacks it. What a run needs says so.
"""

import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from _pytest.unittest import TestCaseFunction

Node = Any  # xdist's WorkerController
_OF_A_NODE = ("gateway", "notify_inproc", "send_runtest_some", "shutting_down")
_OF_THE_SESSION = ("worker_unscheduled",)


def is_flag_taken(parser: pytest.Parser, flag: str) -> bool:
    return any(flag in option.names() for group in getattr(parser, "_groups", ()) for option in group.options)


def unknown_settings(config: pytest.Config) -> set[str]:
    return set(getattr(config, "_get_unknown_ini_keys", set)())


def hide_progress(reporter: Any) -> None:
    """pytest's own, as ours takes its place."""
    reporter.showfspath = reporter._show_progress_info = False


def ending_of(definition: Any, request: pytest.FixtureRequest) -> Callable[[], None]:
    """Tears a fixture down before its scope ends, after all that stand on it."""
    return partial(definition.finish, request)


def file_of(definition: Any) -> Path:
    code = getattr(inspect.unwrap(definition.func), "__code__", None)
    return Path(code.co_filename if code else "")


def is_unittests(node: object) -> bool:
    """As pytest made it. It may collect a class twice, and then reports the nodes that it has already."""
    return isinstance(node, TestCaseFunction) and not isinstance(node, _VersionedCase)


def on_each_version(case: pytest.Function) -> list[pytest.Function]:
    """pytest never parametrizes a TestCase's method. So a stand-in is parametrized, and lends it its parameters."""

    def stand_in(self: object, kubematrix_case: object) -> None: ...

    parent: Any = case.parent
    return [
        _VersionedCase.from_parent(parent, name=one.name, originalname=case.name, callspec=one.callspec)
        for one in parent._genfunctions(case.name, stand_in)
    ]


class _VersionedCase(TestCaseFunction):
    """pytest takes the item's name for the method's, but ours ends in the version."""

    def _getinstance(self) -> Any:
        return self.cls(self.originalname)

    def runtest(self) -> None:
        name, self.name = self.name, self.originalname
        try:
            super().runtest()
        finally:
            self.name = name


def tear_down_for(session: pytest.Session, following: pytest.Item | None) -> None:
    """Ends the fixtures of each class, module and package that the following test is not in. None ends them all."""
    session._setupstate.teardown_exact(following)


def tell_rerunfailures(item: pytest.Item, report: pytest.TestReport) -> None:
    """It has seen the report before we rewrote it, and holds back wider teardowns if it expects a rerun."""
    getattr(item, "_test_failed_statuses", {})[report.when] = report.failed


def require_xdist(config: pytest.Config, node: Node) -> None:
    import xdist

    session = config.pluginmanager.getplugin("dsession")
    wanted = [(node, name) for name in _OF_A_NODE] + [(session, name) for name in _OF_THE_SESSION]
    if missing := [name for owner, name in wanted if not hasattr(owner, name)]:
        raise pytest.UsageError(
            f"pytest-xdist {xdist.__version__} lacks {', '.join(missing)}, which kubematrix needs for workers. "
            "Install pytest-xdist 3.9, or use -n 0."
        )


def new_channel(node: Node) -> Any:
    """To a worker, beside xdist's own."""
    return node.gateway.newchannel()


def takes_work(node: Node) -> bool:
    return not node.shutting_down


def send_tests(node: Node, indices: list[int], collected: int) -> None:
    """With the `Pause` after them, which comes last in the worker's items."""
    node.send_runtest_some([*indices, collected])


def wake_scheduler(node: Node) -> None:
    """From any thread. This event, with nothing in it, has xdist's own thread call the scheduler."""
    node.notify_inproc("unscheduled", node=node, indices=[])


class Pause(pytest.Item):
    """A worker runs a test only once it knows the next. This stands in as the next, and is no test."""

    def runtest(self) -> None:
        raise NotImplementedError
