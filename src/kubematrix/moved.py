"""Keeps the modules of earlier releases importable under their old names. Nothing in kubematrix uses those."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# By old module: the modules that now hold its names, and NAME=MODULE:NEW for a name that changed as well.
_MOVED: dict[str, str] = {
    "plugin.catalogue": "catalogue.bundled",
    "plugin.known_files": "catalogue.known_files",
    "plugin.marker": "catalogue.marker",
}


class Finder:
    """The last on sys.meta_path, so it is asked only for what is not on disk."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package != __package__ or old not in _MOVED:
            return None
        return ModuleSpec(name, self, is_package=any(other.startswith(f"{old}.") for other in _MOVED))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for source in _MOVED[module.__name__.partition(".")[2]].split():
            old, _, place = source.rpartition("=")
            home, _, new = place.partition(":")
            names = vars(import_module(f"{__package__}.{home}"))
            public = {name: value for name, value in names.items() if not name.startswith("_")}
            vars(module).update({old: names[new]} if old else public)


sys.meta_path.append(Finder())
