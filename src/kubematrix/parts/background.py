"""Work that a part repeats beside the test."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kubematrix.model.errors import ClusterError

__all__ = ["repeating"]


@contextmanager
def repeating(what: str, step: Callable[[], None], seconds: float) -> Iterator[None]:
    """Calls `step` every so often in a thread. If it raises, the test ends as an error of `what`, with no verdict."""
    stopped = threading.Event()
    failures: list[Exception] = []

    def repeat() -> None:
        try:
            while not stopped.wait(seconds):
                step()
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
        if failures:
            raise ClusterError(f"{what} broke: {failures[0]}") from failures[0]


def now() -> str:
    """The time, as the API writes it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
