"""Finds and reads the results that a user names, and brings their logs along."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from kubematrix.model.errors import InputError
from kubematrix.model.results import Results
from kubematrix.report import store

LOGS_FOLDER = re.compile(r"logs/\w[\w.+-]{0,200}", re.ASCII)


def find(paths: Iterable[Path], *, ignore: Path | None = None) -> list[Path]:
    """Each results file once. A directory with none of its own stands for the reports below it, but for `ignore`."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = [path]
        try:
            if path.is_dir():
                files = [path / "results.json"]
                if not files[0].exists():
                    below = sorted(path.rglob("results.json"))
                    files = [file for file in below if not ignore or file.parent.resolve() != ignore.resolve()] or files
            for file in files:
                found.setdefault(file.resolve(), file)
        except (OSError, RuntimeError) as error:  # the latter is a loop of links
            raise InputError(f"can't read {path}: {error}. Check the path.") from None
    return list(found.values())


def load_baselines(paths: Iterable[Path]) -> list[Results]:
    return [store.load(file) for file in find(paths)]


def carry_logs(results: Results, source: Path, target: Path) -> None:
    """Copies the clusters' logs from one report directory to another, and points the records at the copies."""
    root = source.resolve()
    for cluster in results.clusters:
        # The path comes from a file, so it may lead anywhere: only a directory in the report's own logs/ is taken.
        if not cluster.logs or not LOGS_FOLDER.fullmatch(cluster.logs):
            cluster.logs = None
            continue
        logs = root / cluster.logs
        if not logs.is_dir() or logs.resolve() != logs:
            cluster.logs = None
        elif root != target.resolve():
            shutil.copytree(logs, target / cluster.logs, ignore=_special_files, dirs_exist_ok=True)


def log_files(results: Results, folder: Path) -> dict[str, list[str]]:
    """By cluster, and relative to the report directory. A page must link to each, as few servers list a folder."""
    found = {}
    for cluster in results.clusters:
        if cluster.logs and LOGS_FOLDER.fullmatch(cluster.logs):
            files = [path for path in (folder / cluster.logs).rglob("*") if path.is_file() and not path.is_symlink()]
            files.sort(key=lambda path: (len(path.parts), path))
            found[cluster.name] = [path.relative_to(folder).as_posix() for path in files]
    return found


def _special_files(folder: str, names: list[str]) -> list[str]:
    paths = [Path(folder, name) for name in names]
    return [path.name for path in paths if path.is_symlink() or not (path.is_file() or path.is_dir())]
