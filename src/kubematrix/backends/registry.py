"""The record of this user's clusters, so that we only ever end our own."""

import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from kubematrix.backends.base import Access
from kubematrix.files import cache_folder, write_atomically
from kubematrix.model.spec import Spec

_RECORD, _OWNER, _KEPT = "cluster.json", "owner.lock", "kept"


class Claim:
    """A new cluster's unique name and private directory. The kernel drops its lock when the owner dies."""

    def __init__(self, spec: Spec) -> None:
        version = spec.version
        self.name = f"kubematrix-{version.major}-{version.minor}-{secrets.token_hex(4)}"
        with _registry_lock():
            self.folder = cache_folder("clusters", self.name)
            self._lock = FileLock(self.folder / _OWNER, thread_local=False)
            self._lock.acquire()

    def record(self, access: Access) -> None:
        """Call it before making anything that could outlive the process, and again as more is known."""
        write_atomically(self.folder / _RECORD, msgspec.json.encode(access), mode=0o600)

    def keep(self) -> None:
        (self.folder / _KEPT).touch()

    def release(self) -> None:
        self._lock.release()


@dataclass(frozen=True)
class Entry:
    folder: Path
    access: Access | None
    state: Literal["owned", "kept", "abandoned"]


def entries() -> list[Entry]:
    with _registry_lock():
        return [_entry(folder) for folder in sorted(cache_folder("clusters").glob("kubematrix-*"))]


def forget(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def _registry_lock() -> FileLock:
    return FileLock(cache_folder("locks") / "clusters.lock", timeout=120)


def _entry(folder: Path) -> Entry:
    try:
        access = msgspec.json.decode((folder / _RECORD).read_bytes(), type=Access)
    except (OSError, msgspec.DecodeError):
        access = None
    if (folder / _KEPT).exists():
        return Entry(folder, access, "kept")
    try:
        with FileLock(folder / _OWNER, timeout=0):
            return Entry(folder, access, "abandoned")
    except (Timeout, FileNotFoundError):
        return Entry(folder, access, "owned")
