"""Finds and reads the files, directories and standard input that a user names."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from kubematrix.files import decode_text
from kubematrix.manifests import json_text, kustomizations, yaml_text
from kubematrix.manifests.documents import MAX_FILE_BYTES, MEMORY_PER_BYTE, MIB, Document, TooLarge, Unreadable
from kubematrix.manifests.objects import Manifest, Reading, Remark, objects_in, resembles_object
from kubematrix.memory import room_for_this_process

STANDARD_INPUT = "<stdin>"
_SUFFIXES = (".yaml", ".yml", ".json")
_TEMPLATES = (".tpl", ".tmpl", ".template", ".gotmpl", ".j2", ".jinja", ".jinja2", ".jsonnet", ".envsubst", ".in")
_KUSTOMIZATION = "a kustomization, not a manifest. Pipe in the output of `kustomize build`."
_OF_A_PROGRAM = "a program's settings, not a manifest."
_EMPTY_PIPE = "no object came through the pipe. See whether the command that feeds it failed."
_BEGINS_AN_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?(?:[\s{]|#.*+|---)*+"?(?:apiVersion|kind)"? *:')
# Files with an apiVersion and a kind that programs read, and that no API server serves.
_SETTINGS = re.compile(r"v1/Config|((\w+\.config|kubeadm|audit)\.k8s\.io|kind\.x-k8s\.io|k3d\.io|skaffold)/\w+/\w+")


class _Room:
    """What is parsed stays in memory, so the limit is for all files together."""

    def __init__(self) -> None:
        self._limit, self._taken = max(MIB, room_for_this_process() // MEMORY_PER_BYTE), 0

    def read(self, file: BinaryIO, known_size: int) -> bytes:
        left = min(MAX_FILE_BYTES, self._limit - self._taken)
        content = bytearray()
        while max(known_size, len(content)) <= left and (piece := file.read(MIB)):
            content += piece
        size = max(known_size, len(content))
        if size > MAX_FILE_BYTES:
            raise TooLarge(None, f"it is larger than the limit of {MAX_FILE_BYTES // MIB} MiB. Split it.")
        if size > left:
            what = "with the files before it, it" if size <= self._limit else "it"
            why = f"{what} is larger than the limit of {self._limit // MIB} MiB that the free memory sets"
            raise TooLarge(None, f"{why}. Check it in parts, or give kubematrix {MEMORY_PER_BYTE} times its size.")
        self._taken += size
        return bytes(content)


def read(paths: Iterable[str | Path], *, for_rendering: bool = False) -> Reading:
    """Reads files, directories with all that is below them, and "-" for standard input. Never raises for bad input.

    With `for_rendering`, charts and kustomizations are listed, and none of their files is read as a manifest.
    """
    reading = Reading()
    files: dict[str | None, tuple[Path | None, bool]] = {}
    for path, named in _files(paths, reading, for_rendering):
        files.setdefault(str(os.path.realpath(path)) if path else None, (path, named))
    chosen, room = [*files.values()], _Room()
    chosen = [*_set_aside(chosen, reading)] if for_rendering else chosen
    texts = [_text(path, room) for path, _ in chosen]  # all of them first, so that too much is refused at once
    for (path, _), text in zip(chosen, texts, strict=True):
        if isinstance(text, TooLarge):
            reading.oversized.append(Remark(_name(path), None, text.cause))
    if for_rendering and reading.oversized:
        return Reading(problems=reading.oversized, oversized=reading.oversized)
    for (path, named), text in zip(chosen, texts, strict=True):
        _read_file(path, text, named, reading)
    return reading


def read_text(text: str, name: str) -> Reading:
    """For a program's output, which may be empty."""
    reading = Reading()
    _add_objects(_parse(text), name, reading)
    return reading


def is_settings(manifest: Manifest) -> bool:
    return bool(_SETTINGS.fullmatch(f"{manifest.api_version}/{manifest.kind}"))


def _set_aside(files: list[tuple[Path | None, bool]], reading: Reading) -> Iterator[tuple[Path | None, bool]]:
    found = kustomizations.Kustomizations([path for path, _ in files if path and path.name in kustomizations.NAMES])
    reading.kustomizations = found.roots
    for path, named in files:
        if path and path.name == "Chart.yaml" and _is_library(path):
            reading.skipped.append(Remark(_display(path.parent), None, "a library chart, which has no objects."))
        elif path and (path.name == "Chart.yaml" or path.suffix == ".tgz") and path.is_file():
            reading.charts.append(path if path.suffix == ".tgz" else path.parent)
        elif path and ((path.name in kustomizations.NAMES and path.is_file()) or found.uses(path)):
            continue
        elif path and not named and found.is_beside_one(path):
            _skip(path, "the kustomization beside it doesn't use it.", reading)
        else:
            yield path, named


def _files(paths: Iterable[str | Path], reading: Reading, for_rendering: bool) -> Iterator[tuple[Path | None, bool]]:
    """Each file, with whether the user named it. None is standard input."""
    for given in paths:
        if given == "-":
            yield None, True
        elif given == "":
            reading.problems.append(Remark("''", None, "the path is empty. Name a file or a directory."))
        elif os.path.isdir(given):  # noqa: PTH112 (a name that is too long must not raise)
            yield from ((path, False) for path in _walk(Path(given), reading, set(), for_rendering))
        else:
            yield Path(given), True


def _walk(folder: Path, reading: Reading, visited: set[Path], for_rendering: bool) -> Iterator[Path]:
    skip = partial(_skip, reading=reading)
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        if for_rendering and (folder / "Chart.yaml").is_file():
            yield folder / "Chart.yaml"
            return
        for path in sorted(entry for entry in folder.iterdir() if not entry.name.startswith(".")):
            if path.name == "templates" and (folder / "Chart.yaml").is_file():
                skip(path, "a Helm chart's templates. Pipe in the output of `helm template`.")
            elif path.is_dir():
                yield from _walk(path, reading, visited, for_rendering)
            elif for_rendering and (path.name in kustomizations.NAMES or _is_packed_chart(path)):
                yield path
            elif for_rendering and _is_template(path):
                why = "a template of manifests, which kubematrix can't fill in. Render it, and pipe in the result."
                reading.problems.append(Remark(_display(path), None, why))
            elif path.suffix.lower() not in _SUFFIXES:
                skip(path, "its name doesn't end in .yaml, .yml or .json.")
            elif path.exists() and not path.is_file():
                skip(path, "not a regular file.")
            else:
                yield path
    except OSError as error:
        reading.problems.append(Remark(_display(folder), None, f"the directory can't be read: {error.strerror}."))


def _skip(path: Path, why: str, reading: Reading) -> None:
    reading.skipped.append(Remark(_display(path), None, why))
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                if _BEGINS_AN_OBJECT.match(file.read(2**14)):
                    reading.unread.append(reading.skipped[-1])


def _is_packed_chart(path: Path) -> bool:
    """By the name that `helm package` gives it."""
    return bool(re.fullmatch(r".+-v?\d+\.\d+\.\d+.*\.tgz", path.name))


def _is_library(chart: Path) -> bool:
    with suppress(OSError):
        return chart.is_file() and bool(re.search(rb"(?m)^type: *[\"']?library\b", chart.read_bytes()))
    return False


def _is_template(path: Path) -> bool:
    if path.suffix.lower() not in _TEMPLATES or not path.is_file():
        return False
    with path.open("rb") as file:
        return b"apiVersion" in file.read(MIB)


def _read_file(path: Path | None, text: str | Unreadable, named: bool, reading: Reading) -> None:
    name = _name(path)
    parsed: list[Document | Unreadable] = _parse(text) if isinstance(text, str) else [text]
    documents = [entry for entry in parsed if isinstance(entry, Document)]
    if len(documents) == len(parsed) and (why := _why_no_manifest(path, documents)):
        if not documents and (path is None or path.is_fifo()):
            return reading.problems.append(Remark(name, None, _EMPTY_PIPE))
        if not named or not documents:
            if why == _OF_A_PROGRAM:
                reading.settings += (Manifest(name, one.line, one.value, one.lines) for one in documents)
            return reading.skipped.append(Remark(name, None, why))
        if why == _KUSTOMIZATION:
            return reading.problems.append(Remark(name, documents[0].line, why))
    return _add_objects(parsed, name, reading)


def _add_objects(parsed: list[Document | Unreadable], name: str, reading: Reading) -> None:
    for entry in parsed:
        for found in objects_in(entry, name) if isinstance(entry, Document) else [entry]:
            if isinstance(found, Manifest):
                reading.manifests.append(found)
            else:
                reading.problems.append(Remark(name, found.line, found.cause))


def _why_no_manifest(path: Path | None, documents: list[Document]) -> str | None:
    if not documents:
        return "it is empty, or holds only comments."
    types = [
        f"{document.value.get('apiVersion')}/{document.value.get('kind')}" if isinstance(document.value, dict) else ""
        for document in documents
    ]
    if all(name.startswith("kustomize.config.k8s.io/") for name in types):
        return _KUSTOMIZATION
    if all(_SETTINGS.fullmatch(name) for name in types):
        return _OF_A_PROGRAM
    if any(resembles_object(document.value) for document in documents):
        return None
    return _KUSTOMIZATION if path and path.stem.lower() == "kustomization" else "it holds no Kubernetes object."


def _parse(text: str) -> list[Document | Unreadable]:
    if not re.match(r"\s*\{", text):
        return list(yaml_text.parse(text))
    as_json = list(json_text.parse(text))
    if all(isinstance(entry, Document) for entry in as_json):
        return as_json
    as_yaml = list(yaml_text.parse(text))  # its flow style begins with a brace too
    is_yaml = all(isinstance(entry, Document) for entry in as_yaml) or not re.match(r'\s*\{\s*"', text)
    return as_yaml if is_yaml else as_json


def _text(path: Path | None, room: _Room) -> str | Unreadable:
    try:
        if path:
            with path.open("rb") as file:
                content = room.read(file, os.fstat(file.fileno()).st_size)
        elif sys.stdin is None or sys.stdin.isatty():
            return Unreadable(None, "nothing is piped in. Pipe manifests in, or name a file.")
        else:
            content = room.read(sys.stdin.buffer, 0)
        return decode_text(content)
    except TooLarge as problem:
        return problem
    except OSError as error:
        address = path and str(path).startswith(("http:/", "https:/"))
        remedy = "Download it, and pipe it in." if address else "Check the path."
        return Unreadable(None, f"it can't be read: {error.strerror}. {remedy}")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        return Unreadable(line, "this is not UTF-8 or UTF-16 text. Save it as UTF-8.")


def _name(path: Path | None) -> str:
    return _display(path) if path else STANDARD_INPUT


def _display(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")
