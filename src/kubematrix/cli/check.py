"""kubematrix check: your manifests, on a real API server of each version."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from kubematrix import backends
from kubematrix.backends.cleaning import remove_abandoned
from kubematrix.backends.selection import select
from kubematrix.check import runner
from kubematrix.check.inspector import NAMESPACE_NAME
from kubematrix.check.results import Checked
from kubematrix.check.views import terminal
from kubematrix.cli.output import in_colour, show, tell
from kubematrix.cli.shared import add_options, values
from kubematrix.files import write_atomically
from kubematrix.manifests import Manifest, read
from kubematrix.model.errors import InputError
from kubematrix.model.versions import parse_selectors
from kubematrix.plugin import settings
from kubematrix.plugin.options import OPTIONS, backend_name
from kubematrix.report.matrix import counted

_SHARED = "version backend context node-image binaries mirror feature-gates component-flag max-clusters timeout-scale"
_VIEWS = {"markdown": "Markdown", "junit": "JUnit XML", "html": "a page that stands alone"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")
    add_options(parser, [option for option in OPTIONS if option.name in _SHARED.split()])
    parser.add_argument("-n", "--namespace", metavar="NAME", help="the namespace of the objects that name none")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    for view, what in _VIEWS.items():
        parser.add_argument(f"--{view}", type=Path, metavar="FILE", help=f"also write {what}")
    parser.epilog = (
        "It exits 0 if every object is accepted or only warned about, 1 if one is rejected, is not served or loses "
        "a field, and 2 if something could not be read or checked."
    )


def run(options: Namespace) -> int:
    outputs = {view: _writable(view, path, options.paths) for view in _VIEWS if (path := getattr(options, view))}
    # First, so that no file shows an earlier run's answer, however this one ends.
    for view, path in outputs.items():
        if not _is_stream(path):
            _write(view, path, Checked(errors=["the check did not finish"]))
    given = values(options)
    given["backend"] = backend_name(given["backend"])
    if not (parse_selectors(given["version"] or ()) or given["binaries"] or given["backend"] == "existing"):
        raise InputError("name the versions to check on, as in: kubematrix check deploy/ --k8s-version 1.33,1.34")
    if options.namespace is not None and not NAMESPACE_NAME.fullmatch(options.namespace):
        raise InputError(f"{options.namespace!r} can't name a namespace. Use lower-case letters, digits and hyphens.")

    reading = read(options.paths)
    for problem in reading.problems:
        tell(str(problem))
    if reading.manifests:
        checked = _check(given, reading.manifests, options.namespace)
    else:
        checked = Checked(errors=[f"there is nothing to check: no Kubernetes object in {', '.join(options.paths)}"])
    checked.unreadable, checked.skipped = reading.problems, reading.skipped
    for view, path in outputs.items():
        _write(view, path, checked)
    for error in checked.errors:
        tell(f"kubematrix: {error}")
    if options.json:
        print(json.dumps(msgspec.to_builtins(checked), indent=2))
    else:
        show(terminal.render(checked, colour=in_colour()))
    return checked.status


def _check(given: dict[str, Any], manifests: list[Manifest], namespace: str | None) -> Checked:
    if given["backend"] == "existing":
        if given["feature_gates"] or given["component_flag"]:
            raise InputError("an existing cluster's gates and flags can't be set. Use --k8s-backend native or kind.")
        backend = backends.named("existing", settings.backend_options(given))
        select(backend, parse_selectors(given["version"] or ()))
        return runner.check_existing(backend, manifests, namespace)
    if given["context"]:
        raise InputError("--k8s-context names a cluster of yours. Add --k8s-backend existing.")
    if given["backend"] == "auto" and sys.platform == "linux" and not given["node_image"]:
        given["backend"] = "native"  # an API server alone needs neither root nor an engine, and starts far sooner
    chosen, backend = settings.resolve(given)
    leftovers = remove_abandoned().failures
    specs = [runner.spec_for(column.version, chosen.setup) for column in chosen.columns]
    if sys.stderr.isatty():
        tell(f"checking {counted(len(manifests), 'object')} on {', '.join(spec.release for spec in specs)}")
    checked = runner.check_on(backend, specs, manifests, namespace=namespace or "default", at_once=chosen.max_clusters)
    checked.notes += [*(f"{gap.requested} was left out: {gap.reason}" for gap in chosen.skipped), *leftovers]
    checked.notes += chosen.notes
    return checked


def _writable(view: str, path: Path, inputs: list[str]) -> Path:
    if os.path.realpath(path) in map(os.path.realpath, inputs):
        raise InputError(f"--{view} takes the file to write, and {path} is one to check.")
    if path.suffix.lower() in (".yaml", ".yml", ".json") or path.is_dir():
        raise InputError(f"--{view} takes the file to write, and {path} is a folder or is named like a manifest.")
    return path


def _is_stream(path: Path) -> bool:
    """/dev/stdout is one even where it leads to a file, which is then not ours to replace."""
    return path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file())


def _write(view: str, path: Path, checked: Checked) -> None:
    content = import_module(f"kubematrix.check.views.{view}").render(checked)
    try:
        if path == Path("/dev/stdout"):
            show(content, document=True)
        elif _is_stream(path):
            with path.open("a", encoding="utf-8", errors="replace") as stream:
                stream.write(content)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path.resolve(), content)
    except OSError as error:
        raise InputError(f"can't write {path}: {error.strerror}. Name another file.") from None
