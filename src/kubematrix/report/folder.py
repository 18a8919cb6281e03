"""The report folder."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from kubematrix import sudo
from kubematrix.files import is_root, write_atomically
from kubematrix.model.errors import InputError
from kubematrix.model.results import FORMAT, Results
from kubematrix.report import badge, html, inputs, markdown, store

_VIEWS = ("index.html", "matrix.md", "badge.svg")


class ReportFolder:
    def __init__(self, path: Path, *, baselines: Sequence[Results] = (), option: str = "--k8s-report") -> None:
        """`baselines` are earlier runs to compare with. `option` is how the user names another folder."""
        self.path, self._baselines, self._option = path, baselines, option

    def begin(self) -> None:
        """Proves that the folder can be written, and replaces an older report by an empty, incomplete one."""
        with self._writing():
            sudo.make_folder(self.path)
            # First, because on a full disk the new files might not fit.
            self._remove("results.json", *_VIEWS)
            self._refuse_foreign_links()
            for logs in self.path.glob("logs/kubematrix-*"):
                shutil.rmtree(logs)
        self.write(Results(format=FORMAT, complete=False, clusters=[], results=[]))

    def write_results(self, results: Results) -> None:
        with self._writing():
            write_atomically(self.path / "results.json", store.encode(results))

    def write(self, results: Results) -> None:
        """The results, and every view of them."""
        with self._writing():
            self._remove(*_VIEWS)  # or an interruption would leave older views beside newer results
            self.write_results(results)
            write_atomically(self.path / "index.html", html.render(results, self._baselines))
            write_atomically(self.path / "matrix.md", markdown.render(results, self._baselines))
            write_atomically(self.path / "badge.svg", badge.render(results))
            sudo.hand_back_report(self.path)

    def take_logs(self, sources: Sequence[tuple[Path, Results]]) -> None:
        """Replaces its logs by those of these results, each from its own folder, and points the results at them."""
        with self._writing():
            sudo.make_folder(self.path)
            self._refuse_foreign_links()
            for folder, results in sources:
                inputs.carry_logs(results, folder, self.path)
            wanted = {cluster.logs for _, results in sources for cluster in results.clusters}
            for logs in self.path.glob("logs/kubematrix-*"):
                if f"logs/{logs.name}" not in wanted:
                    shutil.rmtree(logs)

    def _remove(self, *names: str) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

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
                f"Name another folder with {self._option}."
            ) from None
