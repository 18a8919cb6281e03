"""Tests take turns to start API servers of their own.

A start is seconds of pure work against deadlines of its own. When too many share a core, all of them miss those
deadlines and begin again, and none gets ready.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from kubematrix.backends.concurrency import cores
from kubematrix.client.waiting import WaitExpired, poll
from kubematrix.files import cache_folder
from kubematrix.model.errors import ClusterError

_WAIT_SECONDS = 300


@contextmanager
def turn_to_start() -> Iterator[None]:
    """One turn for each core, among all the runs that share the cache."""
    locks = [FileLock(cache_folder("locks") / f"start-{number}.lock", timeout=0) for number in range(cores())]

    def take() -> FileLock | None:
        for lock in locks:
            try:
                lock.acquire()
            except Timeout:
                continue
            return lock
        return None

    try:
        held = poll("a turn to start an API server", take, seconds=_WAIT_SECONDS, describe=lambda _: "all are taken")
    except WaitExpired as error:
        raise ClusterError(f"too slow to judge: {error}") from None
    assert held
    try:
        yield
    finally:
        held.release()
