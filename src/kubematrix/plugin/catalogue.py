"""The bundled behaviours, read from their test files with no cluster and no pytest run."""

import importlib
import sys

from kubematrix.files import bundled
from kubematrix.plugin.marker import Declaration, declaration


def bundled_declarations() -> list[Declaration]:
    folder = bundled("suites")
    package = "kubematrix.suites"
    if not (folder.parent / "__init__.py").exists():  # a checkout
        package = "suites"
        sys.path.insert(0, str(folder.parent))
    found = []
    for path in folder.rglob("test_*.py"):
        module = importlib.import_module(".".join([package, *path.relative_to(folder).with_suffix("").parts]))
        for name, function in vars(module).items():
            marks = getattr(function, "pytestmark", []) if name.startswith("test") else []
            found += [declaration(mark, function, name, True) for mark in marks if mark.name == "behaviour"]
    return sorted(found, key=lambda declared: declared.behaviour.id)
