"""Work that is done once for each cluster, whichever worker gets there first."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from kubematrix.files import write_atomically
from kubematrix.model.errors import ClusterError, InputError, NotRun

_undoings: dict[str, list[tuple[str, Callable[[], None]]]] = {}
"""By cluster folder. A set-up is undone by the process that made it, which alone has its variables."""


class Done(msgspec.Struct, kw_only=True):
    value: Any = None
    namespaces: list[str] = []
    failure: str | None = None
    unmet: str | None = None
    """Why it could not run."""


def exclusively(cluster_folder: str, name: str) -> AbstractContextManager[Any]:
    from filelock import FileLock

    return FileLock(_file(cluster_folder, name, "lock"))


def run_once(cluster_folder: str, name: str, work: Callable[[], Done]) -> Done:
    """A failure is recorded too, so that a broken set-up is not tried again for every test."""
    record = _file(cluster_folder, name, "json")
    with exclusively(cluster_folder, name):
        if not record.exists():
            try:
                write_atomically(record, _encode(name, work()), mode=0o600)
            except BaseException as error:
                write_atomically(record, msgspec.json.encode(_stopped_by(error)), mode=0o600)
                raise
        done = msgspec.json.decode(record.read_bytes(), type=Done)
    if done.unmet is not None:
        raise NotRun(done.unmet)
    if done.failure is not None:
        raise ClusterError(f"the set-up {name!r} failed earlier on this cluster: {done.failure}")
    return done


def begin(cluster_folder: str, name: str, set_up: Callable[[], Any], closers: ExitStack, tests: ExitStack) -> Any:
    """The result of `set_up`. If that is a generator: what it yields, and its rest is kept for `take_undoings`.

    What it leaves in `closers` is closed after that rest, or else with the `tests` own.
    """
    try:
        value = set_up()
        if not inspect.isgenerator(value):
            tests.enter_context(closers)
            return value
        generator = value
        value = closers.enter_context(contextmanager(lambda: generator)())
    except BaseException:
        tests.enter_context(closers)
        raise
    _undoings.setdefault(cluster_folder, []).append((name, closers.close))
    return value


def clusters_to_undo() -> list[str]:
    return list(_undoings)


def take_undoings(cluster_folder: str) -> list[tuple[str, Callable[[], None]]]:
    """Each set-up's name and teardown, the latest first."""
    return _undoings.pop(cluster_folder, [])[::-1]


def _encode(name: str, done: Done) -> bytes:
    try:
        return msgspec.json.encode(done)
    except TypeError as error:
        raise InputError(
            f"the result of the set-up {name!r} doesn't fit into JSON: {error}. "
            "For other values, write a fixture on session_cluster."
        ) from None


def _stopped_by(error: BaseException) -> Done:
    import pytest

    if isinstance(error, NotRun | pytest.skip.Exception):
        return Done(unmet=str(error))
    return Done(failure=str(error) or repr(error))


def _file(cluster_folder: str, name: str, suffix: str) -> Path:
    return Path(cluster_folder, f"once-{hashlib.sha256(name.encode()).hexdigest()[:16]}.{suffix}")
