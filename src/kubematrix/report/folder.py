"""The report folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kubematrix.files import write_atomically
from kubematrix.model.errors import InputError
from kubematrix.model.results import FORMAT, Results
from kubematrix.report import html, store


class ReportFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def begin(self) -> None:
        """Proves that the folder can be written, and replaces an older report by an empty, incomplete one."""
        with self._writing():
            self.path.mkdir(parents=True, exist_ok=True)
            # First, because on a full disk the new files might not fit.
            for name in ("results.json", "index.html"):
                (self.path / name).unlink(missing_ok=True)
            for logs in self.path.glob("logs/kubematrix-*"):
                shutil.rmtree(logs)
        self.write(Results(format=FORMAT, complete=False, clusters=[], results=[]))

    def write_results(self, results: Results) -> None:
        with self._writing():
            write_atomically(self.path / "results.json", store.encode(results))

    def write(self, results: Results) -> None:
        """The results, and every view of them."""
        self.write_results(results)
        with self._writing():
            write_atomically(self.path / "index.html", html.render(results))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"can't write the report to {self.path}: {error.strerror}. Name another folder with --k8s-report."
            ) from None
