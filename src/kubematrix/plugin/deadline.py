"""The limit on a test's time, which a debugger lifts."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from kubematrix.model.deadlines import scaled
from kubematrix.plugin.debugging import under_an_ide

_TEARDOWN_SECONDS = 90


class Overdue(pytest.fail.Exception):  # type: ignore[misc,name-defined]
    """Not an Exception, so a test's `except` can't swallow it. Of pytest's kind, so a fixture's state stays sound."""


class Deadline:
    def __init__(self, seconds: int) -> None:
        self._seconds, self._spent = seconds, 0.0
        self._is_running = self._is_lifted = False

    def begin_test(self, *, lifted: bool) -> None:
        self._spent, self._is_lifted = 0.0, lifted

    def lift(self) -> None:
        """Until the next test."""
        self._is_lifted = True
        if self._is_running:
            signal.setitimer(signal.ITIMER_REAL, 0)

    @contextmanager
    def of_test(self) -> Iterator[None]:
        """Its set-up and its call share one."""
        began = time.monotonic()
        try:
            with self._within(scaled(self._seconds), self._spent, "test"):
                yield
        finally:
            self._spent += time.monotonic() - began

    @contextmanager
    def of_teardown(self, what: str) -> Iterator[None]:
        with self._within(scaled(max(self._seconds, _TEARDOWN_SECONDS)), 0, what):
            yield

    @contextmanager
    def _within(self, seconds: float, spent: float, what: str) -> Iterator[None]:
        def expire(*_: object) -> None:
            raise Overdue(f"the {what} took more than {seconds:g} s. Raise --k8s-timeout if it needs to.")

        # An alarm that is set already is pytest-timeout's, and the user's own limit prevails.
        if self._is_lifted or under_an_ide() or not _has_alarms() or signal.getitimer(signal.ITIMER_REAL)[0]:
            yield
            return
        previous = signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, max(seconds - spent, 0.001))
        self._is_running = True
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            self._is_running = False
            signal.signal(signal.SIGALRM, previous)


@contextmanager
def clock_stopped() -> Iterator[None]:
    """For our own work between a test's phases, where pytest-timeout's alarm would end the whole run."""
    left = signal.setitimer(signal.ITIMER_REAL, 0)[0] if _has_alarms() else 0
    try:
        yield
    finally:
        if left:
            signal.setitimer(signal.ITIMER_REAL, max(left, 0.1))


def is_timeout(error: BaseException | None) -> bool:
    """Ours, or pytest-timeout's."""
    theirs = isinstance(error, pytest.fail.Exception) and str(error).startswith(("Timeout (>", "Timeout >"))
    return isinstance(error, Overdue) or (theirs and "pytest_timeout" in sys.modules)


def _has_alarms() -> bool:
    return hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()
