"""The report directory."""

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from kubematrix import sudo
from kubematrix.model.errors import InputError
from kubematrix.model.results import FORMAT, Results
from kubematrix.output.folder import OutputFolder
from kubematrix.report import badge, html, inputs, markdown, store

_VIEWS = ("index.html", "matrix.md", "badge.svg")


class ReportFolder(OutputFolder):
    def __init__(self, path: Path, *, baselines: Sequence[Results] = (), option: str = "--k8s-report") -> None:
        """`baselines` are earlier runs to compare with. `option` is how the user names another directory."""
        super().__init__(path, option)
        self._baselines = baselines

    def reserve(self) -> ExitStack:
        """Until that is closed, or this process ends, another run into the directory is refused."""
        reservation = ExitStack()
        with self._writing():
            sudo.make_folder(self.path)
        if sys.platform == "win32":
            return reservation
        import fcntl

        try:
            handle = os.open(self.path, os.O_RDONLY)  # the directory itself, so that no file is left in it
            reservation.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            reservation.close()
            raise InputError(
                f"another run is writing its report to {self.path}. "
                f"Wait for it, or name another directory with {self._option}."
            ) from None
        except OSError:
            pass  # a file system without such locks
        return reservation

    def begin(self, *, reversibly: bool = False) -> None:
        """Replaces an earlier report by an empty, incomplete one. `reversibly` leaves that to `earlier`."""
        self.take_over(["results.json", *_VIEWS])
        if not reversibly:
            self.earlier.discard()
        self.write(Results(format=FORMAT, complete=False, clusters=[], results=[]))

    def write_results(self, results: Results) -> None:
        self.write_files({"results.json": store.encode(results)})

    def write(self, results: Results) -> None:
        """The results, and every view of them."""
        with self._writing():
            for name in _VIEWS:  # or an interruption would leave older views beside newer results
                (self.path / name).unlink(missing_ok=True)
        self.write_results(results)
        page = html.render(results, self._baselines, logs=inputs.log_files(results, self.path))
        views = page, markdown.render(results, self._baselines), badge.render(results)
        self.write_files(dict(zip(_VIEWS, views, strict=True)))

    def take_logs(self, sources: Sequence[tuple[Path, Results]]) -> None:
        """Replaces its logs by those of these results, each from its own directory, and points the results at them."""
        with self._writing():
            sudo.make_folder(self.path)
            self._refuse_foreign_links()
            for folder, results in sources:
                inputs.carry_logs(results, folder, self.path)
            wanted = {cluster.logs for _, results in sources for cluster in results.clusters}
            for logs in self.path.glob("logs/kubematrix-*"):
                if f"logs/{logs.name}" not in wanted:
                    shutil.rmtree(logs)
