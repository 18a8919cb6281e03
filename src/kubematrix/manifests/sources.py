"""Finds and reads the files, directories and standard input that a user names."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from kubematrix.files import decode_text
from kubematrix.manifests import json_text, yaml_text
from kubematrix.manifests.documents import MAX_FILE_BYTES, MIB, Document, Unreadable
from kubematrix.manifests.objects import Manifest, Reading, Remark, objects_in, resembles_object

STANDARD_INPUT = "<stdin>"
_SUFFIXES = (".yaml", ".yml", ".json")
_KUSTOMIZATION = "a kustomization, not a manifest. Pipe in the output of `kustomize build`."
_EMPTY_PIPE = "no object came through the pipe. See whether the command that feeds it failed."
# Files with an apiVersion and a kind that programs read, and that no API server serves.
_SETTINGS = re.compile(r"v1/Config|((\w+\.config|kubeadm|audit)\.k8s\.io|kind\.x-k8s\.io|k3d\.io|skaffold)/\w+/\w+")


def read(paths: Iterable[str | Path]) -> Reading:
    """Reads files, directories with all that is below them, and "-" for standard input. Never raises for bad input."""
    reading = Reading()
    seen = set()
    for path, named in _files(paths, reading):
        if (identity := path and os.path.realpath(path)) not in seen:
            seen.add(identity)
            _read_file(path, named, reading)
    return reading


def _files(paths: Iterable[str | Path], reading: Reading) -> Iterator[tuple[Path | None, bool]]:
    """Each file, with whether the user named it. None is standard input."""
    for given in paths:
        if given == "-":
            yield None, True
        elif given == "":
            reading.problems.append(Remark("''", None, "the path is empty. Name a file or a directory."))
        elif os.path.isdir(given):  # noqa: PTH112 (a name that is too long must not raise)
            yield from ((path, False) for path in _walk(Path(given), reading, set()))
        else:
            yield Path(given), True


def _walk(folder: Path, reading: Reading, visited: set[Path]) -> Iterator[Path]:
    def skip(path: Path, why: str) -> None:
        reading.skipped.append(Remark(_display(path), None, why))

    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        for path in sorted(entry for entry in folder.iterdir() if not entry.name.startswith(".")):
            if path.name == "templates" and (folder / "Chart.yaml").is_file():
                skip(path, "a Helm chart's templates. Pipe in the output of `helm template`.")
            elif path.is_dir():
                yield from _walk(path, reading, visited)
            elif path.suffix.lower() not in _SUFFIXES:
                skip(path, "its name doesn't end in .yaml, .yml or .json.")
            elif path.exists() and not path.is_file():
                skip(path, "not a regular file.")
            else:
                yield path
    except OSError as error:
        reading.problems.append(Remark(_display(folder), None, f"the directory can't be read: {error.strerror}."))


def _read_file(path: Path | None, named: bool, reading: Reading) -> None:
    name = _display(path) if path else STANDARD_INPUT
    try:
        parsed = _parse(_text(path))
    except Unreadable as problem:
        parsed = [problem]
    documents = [entry for entry in parsed if isinstance(entry, Document)]
    if len(documents) == len(parsed) and (why := _why_no_manifest(path, documents)):
        if not documents and (path is None or path.is_fifo()):
            return reading.problems.append(Remark(name, None, _EMPTY_PIPE))
        if not named or not documents:
            return reading.skipped.append(Remark(name, None, why))
        if why == _KUSTOMIZATION:
            return reading.problems.append(Remark(name, documents[0].line, why))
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
        return "a program's settings, not a manifest."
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


def _text(path: Path | None) -> str:
    try:
        if path:
            with path.open("rb") as file:
                content = _limited(file, os.fstat(file.fileno()).st_size)
        elif sys.stdin is None or sys.stdin.isatty():
            raise Unreadable(None, "nothing is piped in. Pipe manifests in, or name a file.")
        else:
            content = _limited(sys.stdin.buffer, 0)
        return decode_text(content)
    except OSError as error:
        address = path and str(path).startswith(("http:/", "https:/"))
        remedy = "Download it, and pipe it in." if address else "Check the path."
        raise Unreadable(None, f"it can't be read: {error.strerror}. {remedy}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise Unreadable(line, "this is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def _limited(file: BinaryIO, known_size: int) -> bytes:
    if known_size > MAX_FILE_BYTES or len(content := file.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
        raise Unreadable(None, f"it is larger than the limit of {MAX_FILE_BYTES // MIB} MiB. Split it.")
    return content


def _display(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")
