"""Where a command's result goes: standard output, the directory of --out, and any file that a flag names."""

import os
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

from kubematrix.cli.arguments import FORMS
from kubematrix.cli.output import in_colour, show
from kubematrix.files import write_atomically
from kubematrix.model.errors import MISTYPED, InputError
from kubematrix.output import writer
from kubematrix.output.document import Document
from kubematrix.output.folder import Earlier, OutputFolder
from kubematrix.signals import postponed

Views = Mapping[str, Callable[[], str]]
"""By form. Only those that are asked for are made."""
_SUFFIXES = {"json": "json", "markdown": "md", "html": "html"}


def views_of(result: object, document: Document) -> dict[str, Callable[[], str]]:
    return {
        "text": lambda: writer.render(document, "text", colour=in_colour()),
        "json": partial(writer.to_json, result),
        "markdown": partial(writer.render, document, "markdown"),
        "html": partial(writer.render, document, "html"),
    }


class Destinations:
    """Within `with`, no earlier result passes for this one. Bad input before `begin` brings the earlier one back."""

    def __init__(
        self, arguments: Namespace, out: Path | None = None, name: str = "", inputs: Sequence[str] = ()
    ) -> None:
        """The result goes to `out` as NAME.json and so on. None of `inputs` is written to, or hidden."""
        asked = {form: getattr(arguments, form, None) for form in (*FORMS, "junit")}
        self.form, *others = [form for form, value in asked.items() if value is True] or ["text"]
        if others:
            raise InputError(
                f"--{self.form} and --{others[0]} both print. Keep one, or write every form with --out DIR."
            )
        self._inputs = set(map(os.path.realpath, inputs))
        self._files = {form: self._writable(form, path) for form, path in asked.items() if isinstance(path, Path)}
        self._names = {form: f"{name}.{suffix}" for form, suffix in _SUFFIXES.items() if out}
        self.folder = OutputFolder(out or Path(), "--out", f"logs/{name}")
        self.logs = self.folder.logs if out else None
        self._command, self._earlier_files = name, Earlier()

    def __enter__(self) -> "Destinations":
        with ExitStack() as entered:
            if self._names:
                entered.enter_context(self.folder.reserved_for(self._command))
            entered.push(self._settle_earlier)
            self._hide_earlier()
            self._entered = entered.pop_all()
        return self

    def __exit__(self, *raised: Any) -> None:
        self._entered.__exit__(*raised)

    def _hide_earlier(self) -> None:
        if self._names:
            holds_input = self._inputs & {os.path.realpath(self.folder.path / name) for name in self._names.values()}
            self.folder.take_over([] if holds_input else self._names.values())
        for path in self._files.values():
            if not _is_stream(path):
                _to_file(path, partial(self._earlier_files.hide, [path.resolve()]))

    def _settle_earlier(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, MISTYPED):
            self.spare_folder()
            self._earlier_files.restore()
        self.begin()

    def begin(self) -> None:
        """The command is known to be well formed."""
        self.folder.earlier.discard()
        self._earlier_files.discard()

    def spare_folder(self) -> None:
        """Leaves the directory of --out as it was."""
        self.folder.earlier.restore()
        self._names = {}

    def write_files(self, views: Views, *, streams: bool = True) -> None:
        for form, path in self._files.items():
            if streams or not _is_stream(path):
                _to_file(path, partial(_write, path, views[form]()))

    def write(self, views: Views) -> None:
        self.begin()
        views = {form: cache(view) for form, view in views.items()}
        try:
            if self._names:
                with postponed():
                    self.folder.write_files({name: views[form]() for form, name in self._names.items()})
            self.write_files(views)
        finally:  # a full disk must not cost the answer of an hour's work
            show(views[self.form](), document=self.form != "text")

    def _writable(self, form: str, path: Path) -> Path:
        if os.path.realpath(path) in self._inputs:
            raise InputError(f"--{form} takes the file to write, and {path} is one to check.")
        if path.suffix.lower() in (".yaml", ".yml", ".json", ".py") or path.is_dir():
            raise InputError(
                f"--{form} takes the file to write, and {path} is a directory or is named like a manifest or a test."
            )
        return path


def _is_stream(path: Path) -> bool:
    """/dev/stdout is one even where it leads to a file, which is then not ours to replace."""
    return path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file())


def _to_file(path: Path, step: Callable[[], None]) -> None:
    try:
        step()
    except OSError as error:
        raise InputError(f"can't write {path}: {error.strerror}. Name another file.") from None


def _write(path: Path, content: str) -> None:
    if path == Path("/dev/stdout"):
        show(content, document=True)
    elif _is_stream(path):
        with path.open("a", encoding="utf-8", errors="replace") as stream:
            stream.write(content)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path.resolve(), content)
