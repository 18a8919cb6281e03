"""Under sudo, gives what root wrote in the calling user's directories to that user."""

import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath

from kubematrix.files import calling_user, checkout

_MADE_AT_THE_TOP = (".venv", "reports", ".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache")


def hand_back_checkout() -> None:
    """The environment, reports and caches of the checkout that this runs from, if any."""
    if folder := checkout():
        _hand_back(folder, lambda path: path.parts[0] in _MADE_AT_THE_TOP or "__pycache__" in path.parts, search=True)


def hand_back_project(folder: Path) -> None:
    """What pytest, Python and coverage leave in a user's project."""
    _hand_back(
        folder, lambda path: path.parts[0] in (".pytest_cache", ".coverage") or "__pycache__" in path.parts, search=True
    )


def hand_back_report(folder: Path, *files: str) -> None:
    """These files of a report, and its logs, where its directory is the user's."""
    logs = re.compile(r"logs(/\w+)?/kubematrix-")
    _hand_back(folder, lambda path: path.as_posix() in (*files, "logs") or bool(logs.match(path.as_posix())))


def make_folder(folder: Path) -> None:
    """Makes it and its parents. A new directory within one of the calling user's is that user's too."""
    for missing in reversed([path for path in (folder, *folder.parents) if not path.is_dir()]):
        missing.mkdir(exist_ok=True)
        _hand_back(missing.parent, PurePath(missing.name).__eq__)


def _hand_back(top: Path, is_ours: Callable[[PurePath], bool], *, search: bool = False) -> None:
    """Does nothing unless `top` is the calling user's. With `search`, it looks into the other directories too."""
    if not (user := calling_user()):
        return

    # The user may rename things meanwhile, so every step starts from an open directory and follows no link.
    def visit(folder: int, path: PurePath) -> None:
        for name in os.listdir(folder):
            ours = is_ours(path / name)
            with suppress(OSError):
                seen = os.stat(name, dir_fd=folder, follow_symlinks=False)
                is_folder = stat.S_ISDIR(seen.st_mode) and (ours or (search and seen.st_uid == user[0]))
                if not (is_folder or (ours and stat.S_ISREG(seen.st_mode) and seen.st_uid == 0)):
                    continue
                handle = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
                try:
                    found = os.fstat(handle)
                    if os.path.samestat(seen, found) and found.st_dev == device:
                        if is_folder:
                            visit(handle, path / name)
                        # A file with a second name may be one of the system's.
                        if ours and found.st_uid == 0 and (is_folder or found.st_nlink == 1):
                            os.fchown(handle, *user)
                finally:
                    os.close(handle)

    with suppress(OSError):
        handle = os.open(top, os.O_RDONLY | os.O_DIRECTORY)
        try:
            device = (status := os.fstat(handle)).st_dev
            if status.st_uid == user[0]:
                visit(handle, PurePath())
        finally:
            os.close(handle)
