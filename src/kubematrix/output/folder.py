"""A directory that takes a command's result, in place of the last one."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path

from kubematrix import sudo
from kubematrix.files import is_root, write_atomically
from kubematrix.model.errors import InputError


class Earlier:
    """An earlier result, out of sight so that it can't pass for this run's, until that is known to be no typo."""

    def __init__(self) -> None:
        self._hidden: dict[Path, Path] = {}
        self.folders: list[Path] = []
        """They stay in sight until `discard`."""

    def hide(self, files: Iterable[Path]) -> None:
        for file in files:
            self._hidden[file] = file.with_name(f".{file.name}.earlier")
            try:
                file.replace(self._hidden[file])
            except FileNotFoundError:
                self._hidden[file].unlink(missing_ok=True)  # a killed run's

    def restore(self) -> None:
        for file, hidden in self._hidden.items():
            with suppress(OSError):
                file.unlink(missing_ok=True)
                hidden.replace(file)
        self._hidden, self.folders = {}, []

    def discard(self) -> None:
        for path in (*self._hidden.values(), *self.folders):
            with suppress(OSError):
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        self._hidden, self.folders = {}, []


def _lock(path: Path) -> int | None:
    """None where there are no such locks, or nothing can be written. Raises BlockingIOError if it is taken."""
    if sys.platform == "win32":
        return None
    import fcntl

    while True:
        with ExitStack() as unless_taken:
            try:
                handle = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o644)
                unless_taken.callback(os.close, handle)
                with suppress(FileNotFoundError):  # its holder has just removed it
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    if os.path.samestat(os.fstat(handle), path.lstat()):
                        unless_taken.pop_all()
                        return handle
            except BlockingIOError:
                raise
            except OSError:
                return None


class OutputFolder:
    def __init__(self, path: Path, option: str, logs: str = "logs") -> None:
        """`option` is how the user names another directory. `logs` is below it, and no other command's."""
        self.path, self._option, self.logs = path, option, path / logs
        self.earlier = Earlier()

    @contextmanager
    def reserved_for(self, command: str) -> Iterator[None]:
        """Within it, another run of this command is refused. Other commands write other files, and may go on."""
        with self._writing():
            sudo.make_folder(self.path)
        try:
            handle = _lock(path := self.path / f".{command}.lock")
        except BlockingIOError:
            raise InputError(
                f"another {command} is writing its result to {self.path}. "
                f"Wait for it, or name another directory with {self._option}."
            ) from None
        try:
            yield
        finally:
            if handle is not None:
                with suppress(OSError):
                    path.unlink()
                os.close(handle)

    def take_over(self, names: Iterable[str]) -> None:
        """Hides the earlier files of these names. Its logs stay until `earlier.discard`."""
        with self._writing():
            sudo.make_folder(self.path)
            self._refuse_foreign_links()
            tempfile.TemporaryFile(dir=self.path).close()  # now, and not after an hour's work
            self.earlier.hide(self.path / name for name in names)
            self.earlier.folders = list(self.logs.glob("kubematrix-*"))

    def write_files(self, files: Mapping[str, str | bytes]) -> None:
        with self._writing():
            for name, content in files.items():
                write_atomically(self.path / name, content)
            sudo.hand_back_report(self.path, *files, self.logs.relative_to(self.path).as_posix())

    def _refuse_foreign_links(self) -> None:
        # Through another user's link, root would delete and overwrite files outside the report.
        logs = self.path / "logs"
        for path in chain([logs], logs.rglob("*")) if is_root() else ():
            if path.is_symlink() and path.lstat().st_uid != 0:
                raise OSError(f"{path} is a link that another user made")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"can't write the report to {self.path}: {error.strerror or error}. "
                f"Name another directory with {self._option}."
            ) from None
