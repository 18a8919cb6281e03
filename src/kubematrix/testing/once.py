"""Work that is done once for each cluster, whichever worker gets there first."""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import msgspec

from kubematrix.files import write_atomically
from kubematrix.model.errors import ClusterError


class Done(msgspec.Struct, kw_only=True):
    value: Any = None
    namespaces: list[str] = []
    failure: str | None = None


def exclusively(cluster_folder: str, name: str) -> AbstractContextManager[Any]:
    from filelock import FileLock

    return FileLock(_file(cluster_folder, name, "lock"))


def run_once(cluster_folder: str, name: str, work: Callable[[], Done]) -> Done:
    """A failure is recorded too, so that a broken set-up is not tried again for every test."""
    record = _file(cluster_folder, name, "json")
    with exclusively(cluster_folder, name):
        if not record.exists():
            try:
                write_atomically(record, msgspec.json.encode(work()), mode=0o600)
            except BaseException as error:
                write_atomically(record, msgspec.json.encode(Done(failure=str(error) or repr(error))), mode=0o600)
                raise
        done = msgspec.json.decode(record.read_bytes(), type=Done)
    if done.failure is not None:
        raise ClusterError(f"the set-up {name!r} failed earlier on this cluster: {done.failure}")
    return done


def _file(cluster_folder: str, name: str, suffix: str) -> Path:
    return Path(cluster_folder, f"once-{hashlib.sha256(name.encode()).hexdigest()[:16]}.{suffix}")
