"""Tells the kustomizations that are to be built from the files and bases that they use."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kubematrix.manifests import yaml_text
from kubematrix.manifests.documents import Document

NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_NAMING_FILES = (
    *("resources", "bases", "components", "crds", "configurations", "generators", "transformers", "validators"),
    *("patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "openapi"),
    *("configMapGenerator", "secretGenerator"),
)


class Kustomizations:
    def __init__(self, files: list[Path]) -> None:
        """`files` are the kustomization files among the input."""
        self._used: set[str] = set()
        self._folders = {os.path.realpath(file.parent) for file in files}
        contents = {file: self._follow(file) for file in files}
        self.roots = [
            file.parent
            for file, content in contents.items()
            if not self.uses(file.parent) and content.get("kind") != "Component"
        ]
        """A base is checked as part of its overlays, which may be what completes it."""

    def uses(self, path: Path) -> bool:
        return os.path.realpath(path) in self._used

    def is_beside_one(self, path: Path) -> bool:
        return os.path.realpath(path.parent) in self._folders

    def _follow(self, file: Path) -> dict[str, Any]:
        try:
            parsed = next(yaml_text.parse(file.read_text(encoding="utf-8", errors="replace")), None)
        except OSError:  # kustomize says what is wrong with it
            return {}
        content = parsed.value if isinstance(parsed, Document) and isinstance(parsed.value, dict) else {}
        for text in _texts([content.get(key) for key in _NAMING_FILES]):
            path = os.path.realpath(file.parent / text.rpartition("=")[2])
            if path not in self._used and path != os.path.realpath(file.parent):
                self._used.add(path)
                for name in NAMES:
                    self._follow(Path(path, name))
        return content


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str) and "\0" not in value:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
