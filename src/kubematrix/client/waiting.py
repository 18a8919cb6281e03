"""Waiting on a condition, with a deadline."""

import time
from collections.abc import Callable
from typing import TypeVar

from kubematrix.model.deadlines import scaled

T = TypeVar("T")


class WaitExpired(AssertionError):
    """Says what was wanted, for how long, and what was seen last."""

    judged = True
    """False if the test merely stands on what it waited for. The cell is then `error`, and not `fail`."""


def poll(
    what: str,
    look: Callable[[], T],
    done: Callable[[T], object] = bool,
    *,
    seconds: float,
    describe: Callable[[T], str] = repr,
    watchdog: Callable[[], None] = lambda: None,
    longest_pause: float = 0.25,
) -> T:
    """Calls `look` until `done` accepts what it returns. `watchdog` may raise to end a hopeless wait early."""
    began = checked = time.monotonic()
    pause, seconds = 0.02, scaled(seconds)
    while True:
        expired = time.monotonic() - began >= seconds
        looked = time.monotonic()
        state = look()
        took = time.monotonic() - looked
        if done(state):
            return state
        if expired:
            raise WaitExpired(f"waited {seconds:g} s for {what}. Last seen: {describe(state)}")
        if time.monotonic() - checked > 10 * longest_pause:
            watchdog()
            checked = time.monotonic()
        time.sleep(pause)
        # A slow look means a busy server, which more looks would only slow further.
        pause = max(min(pause * 1.5, longest_pause), min(2 * took, 1.0))
