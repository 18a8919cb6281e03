"""Keeps the modules of earlier releases importable under their old names. Nothing in kubematrix uses those."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# By old module: the modules that now hold its names, and NAME=MODULE:NEW for a name that changed as well.
_MOVED: dict[str, str] = {
    "bisect.views": "bisect.document bisect.results as_text=legacy:bisect_text as_json=legacy:bisect_json",
    "check.groundwork": "check.prerequisites",
    "check.survey": "check.scan Survey=check.scan:Scan",
    "check.views": "check.document",
    "check.views.html": "render=legacy:check_html",
    "check.views.junit": "check.junit",
    "check.views.markdown": "render=legacy:check_markdown",
    "check.views.terminal": "render=legacy:check_text",
    "cli.shared": "cli.arguments legacy",
    "diff.probes.survey": "diff.probes.scan Survey=diff.probes.scan:Scan",
    "diff.views": "legacy as_text=legacy:diff_text",
    "plugin.catalogue": "catalogue.bundled",
    "plugin.concurrency": "backends.concurrency",
    "plugin.fleet": "Fleet=plugin.cluster_manager:ClusterManager Site=plugin.cluster_manager:Host",
    "plugin.known_files": "catalogue.known_files",
    "plugin.ledger": "plugin.collector Ledger=plugin.collector:ResultCollector",
    "plugin.marker": "catalogue.marker",
    "plugin.options": "options.flags",
    "plugin.settings": "options.settings options.reading legacy",
    "plugin.signals": "signals",
    "report.page": "output.page report.html",
    "upgrade.text": "legacy",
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
