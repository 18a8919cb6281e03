"""Cache entries: directories that are filled once, under a lock, and appear whole or not at all."""

import hashlib
import json
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kubematrix.binaries import progress
from kubematrix.files import cache_folder, cache_path, write_atomically
from kubematrix.model.errors import Unavailable

_MANIFEST = ".manifest.json"
_LOCK_SECONDS = 3600
_RUN = "KUBEMATRIX_RUN"  # in the environment, so that workers and nested runs inherit it


def entry(name: str, fill: Callable[[Path], None]) -> Path:
    """The directory of this entry. `fill` is called with an empty directory if it is missing or damaged."""
    folder = cache_folder("programs") / name
    if _intact(folder):
        return folder
    partial = folder.with_name(f".{name}.partial")
    try:
        with _await_lock(name):
            if not _intact(folder):
                try:
                    _remove(partial)
                    partial.mkdir()
                    with _unless_failed(name):
                        fill(partial)
                    _write_manifest(partial)
                    _remove(folder)
                    partial.rename(folder)
                finally:
                    _remove(partial)
    except Timeout:
        raise Unavailable(f"another run has been fetching {name} for an hour. End that run.") from None
    except OSError as error:
        raise Unavailable(
            f"can't store {name} in {folder.parent}: {error.strerror or error}. "
            "Free some space (kubematrix clean --cache), or set KUBEMATRIX_CACHE to another directory."
        ) from None
    return folder


@contextmanager
def one_run() -> Iterator[None]:
    """Within it, an entry that is unavailable is tried once, by this process and all that it starts."""
    if os.environ.get(_RUN):
        yield
        return
    run = os.environ[_RUN] = secrets.token_hex(8)
    try:
        yield
    finally:
        os.environ.pop(_RUN, None)
        with suppress(OSError):
            _forget_failures(run)


def has(name: str) -> bool:
    return _intact(cache_folder("programs") / name)


def names(prefix: str = "") -> list[str]:
    folders = cache_folder("programs").iterdir()
    return sorted(folder.name for folder in folders if folder.name.startswith(prefix) and folder.name[0] != ".")


def discard(name: str) -> int:
    """Removes an entry, unless a run is filling it. Returns the bytes freed."""
    folder = cache_folder("programs") / name
    try:
        with _lock(name, 0):
            size = _size(folder)
            (folder / _MANIFEST).unlink(missing_ok=True)
            _remove(folder)
    except Timeout:
        return 0
    return size


def discard_unfinished() -> int:
    """Removes what dead runs had begun to fetch. Returns the bytes freed."""
    freed = 0
    _forget_failures("*")
    for partial in list(cache_folder("programs").glob(".*.partial")):
        with suppress(Timeout), _lock(partial.name[1:].removesuffix(".partial"), 0):
            freed += _size(partial)
            _remove(partial)
    return freed


def discard_listings() -> int:
    """Removes the stored lists of conda-forge's packages. Returns the bytes freed."""
    size = _size(folder := cache_folder("listings"))
    shutil.rmtree(folder, ignore_errors=True)
    return size


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _unless_failed(name: str) -> Iterator[None]:
    """Repeats this run's earlier failure to fetch the entry, or records this one. The caller holds its lock."""
    run = os.environ.get(_RUN, "")
    record = cache_folder("locks") / f"{name}.{run}.failed" if run.isalnum() else None
    if record:
        with suppress(FileNotFoundError):
            raise Unavailable(record.read_text(encoding="utf-8"))
    try:
        yield
    except Unavailable as error:
        if record and not progress.cancelled.is_set():
            with suppress(OSError):
                write_atomically(record, str(error))
        raise


def _forget_failures(run: str) -> None:
    for record in (cache_path() / "locks").glob(f"*.{run}.failed"):
        record.unlink(missing_ok=True)


def _lock(name: str, seconds: float) -> FileLock:
    return FileLock(cache_folder("locks") / f"{name}.lock", timeout=seconds)


def _await_lock(name: str) -> AbstractContextManager[object]:
    """Another run may hold it for as long as its download takes, and the end of this one must not wait for that."""
    lock, deadline = _lock(name, 0.2), time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        with suppress(Timeout):
            return lock.acquire()
        progress.stop_if_cancelled()
    raise Timeout(lock.lock_file)


def _size(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*"))


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _write_manifest(folder: Path) -> None:
    files = {}
    for path in folder.rglob("*"):
        if path.is_symlink():
            continue
        status = path.stat()
        path.chmod(status.st_mode & 0o755)
        if path.is_file():
            files[str(path.relative_to(folder))] = [status.st_size, status.st_mtime_ns, sha256_of(path)]
    (folder / _MANIFEST).write_text(json.dumps(files))


def _intact(folder: Path) -> bool:
    # Hashing 600 MB takes longer than starting a cluster, so only a file that was touched is hashed.
    try:
        files = json.loads((folder / _MANIFEST).read_text())
        for name, (size, modified, digest) in files.items():
            status = (folder / name).stat()
            if status.st_size != size or (status.st_mtime_ns != modified and sha256_of(folder / name) != digest):
                return False
            if name.startswith("bin/") and not os.access(folder / name, os.X_OK):
                return False
    except (OSError, ValueError, TypeError, AttributeError):
        return False
    return bool(files)
