"""kubematrix diff: what changes from one version to another."""

import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kubematrix.cli.output import in_colour, show, tell
from kubematrix.cli.shared import add_options, tidy_up, values
from kubematrix.diff import behaviours, sources, views
from kubematrix.diff.compare import compare
from kubematrix.diff.model import Side
from kubematrix.diff.sources import Live
from kubematrix.files import write_atomically
from kubematrix.model.errors import InputError
from kubematrix.model.gates import format_switches, parse_gates
from kubematrix.model.spec import Setup
from kubematrix.model.versions import Version
from kubematrix.plugin import settings
from kubematrix.plugin.options import BACKEND_OPTIONS, GATES, OPTIONS

_VIEWS = {"json": views.as_json, "markdown": views.as_markdown, "html": views.as_html}
_FILES = {"json": "diff.json", "markdown": "diff.md", "html": "diff.html"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "before",
        metavar="BEFORE",
        help="a version; existing or existing:CONTEXT; binaries; or a stored results.json or diff.json, "
        "as FILE@VERSION if it holds several",
    )
    parser.add_argument("after", metavar="AFTER", nargs="?", help="the same. Not needed after a file with two sides")
    parser.add_argument("--no-behaviours", action="store_true", help="only what an API server and the programs tell")
    forms = parser.add_mutually_exclusive_group()
    for name, title in (("json", "JSON, which can be a side later"), ("markdown", "Markdown"), ("html", "a page")):
        forms.add_argument(f"--{name}", dest="form", action="store_const", const=name, help=f"print {title}")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="also write all three there, and the behaviours' matrix"
    )
    parser.add_argument("--fail-on", choices=["breaking", "any"], help="exit 1 if there is such a change")
    of_a_run = [option for option in OPTIONS if option.name in ("behaviour", "max-clusters", "timeout")]
    add_options(parser, [*(option for option in BACKEND_OPTIONS if option.name != "node-image"), GATES, *of_a_run])
    parser.epilog = "It exits 0 once the sides are compared, and 2 if they could not be, or not completely."


def run(options: Namespace) -> int:
    if options.out:
        with _writing(options.out):
            _remove_earlier_diff(options.out, [word for word in (options.before, options.after) if word])
    found = _sources(options)
    before, after = (source.side if isinstance(source, Live) else source for source in found)
    stored = [source for source in found if isinstance(source, Side)]
    with_snapshots = all(side.snapshot for side in stored)
    with_behaviours = not options.no_behaviours and all(side.behaviours is not None for side in stored)
    if not (with_snapshots or with_behaviours):
        raise InputError(
            "there is nothing to compare: results.json holds only behaviours, which --no-behaviours leaves out. "
            "For the discovered part, name versions, or what kubematrix diff --json printed."
        )
    if options.out:
        with _writing(options.out):
            options.out.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=options.out).close()
    if live := [source for source in found if isinstance(source, Live)]:
        _observe(live, options, with_snapshots, with_behaviours)
    if options.no_behaviours:
        before.behaviours = after.behaviours = None

    diff = compare(before, after)
    if options.out:
        with _writing(options.out):
            for form, name in _FILES.items():
                write_atomically(options.out / name, _VIEWS[form](diff))
    shown = _VIEWS[options.form](diff) if options.form else views.as_text(diff, colour=in_colour())
    show(shown, document=bool(options.form))
    if not diff.complete:
        return 2
    return int(any(options.fail_on == "any" or (options.fail_on and change.breaking) for change in diff.changes))


def _remove_earlier_diff(out: Path, words: list[str]) -> None:
    """So that it can't pass for this one. But a side that is stored there may be all that is left of a cluster."""
    stored = [path.resolve() for word in words if (path := sources.file_of(word))]
    earlier, matrices = out / _FILES["json"], [out / name for name in behaviours.FOLDERS]
    if not earlier.exists() or {out.resolve(), earlier.resolve()}.intersection(stored):
        return
    for matrix in matrices:
        if (matrix / "results.json").exists() and not any(path.is_relative_to(matrix.resolve()) for path in stored):
            shutil.rmtree(matrix)
    for name in _FILES.values():
        (out / name).unlink(missing_ok=True)


def _sources(options: Namespace) -> list[Live | Side]:
    given, words = values(options), [options.before, options.after]
    if given["binaries"] and "binaries" not in words:
        raise InputError(
            "to compare your own build, name it as a side: kubematrix diff 1.34 binaries --k8s-binaries DIR"
        )
    if given["context"] and "existing" not in words:
        raise InputError("to compare your own cluster, name it as a side: kubematrix diff 1.34 existing")
    if given["behaviour"] and options.no_behaviours:
        raise InputError("--k8s-behaviour chooses behaviours, and --no-behaviours leaves them out. Keep one.")
    if options.after is None:
        found: list[Live | Side] = [*sources.both_sides_of(options.before)]
    else:
        found = [sources.read(word, given) for word in words]
    for source in found:
        if isinstance(source, Side) and given["behaviour"]:
            sources.narrow(source, given["behaviour"])
    return found


def _observe(live: list[Live], options: Namespace, with_snapshots: bool, with_behaviours: bool) -> None:
    from kubematrix.diff.discover import discover

    given = values(options)
    gates = parse_gates(settings.texts(given, "feature_gates"))
    limits = {name: settings.count(given, name.replace("-", "_")) for name in ("max-clusters", "timeout")}
    for source in live if gates else ():
        source.backend.check_gates(Version.parse(source.side.version), gates)
    tidy_up()
    if with_snapshots:
        if sys.stderr.isatty():
            tell(f"Asking the API server of {' and '.join(source.side.version for source in live)}")
        discover(live, Setup(gates=gates), together=limits["max-clusters"] != 1)
    if with_behaviours:
        arguments = [f"--k8s-behaviour={glob}" for glob in given["behaviour"] or []]
        arguments += [f"--k8s-{name}={value}" for name, value in limits.items() if value]
        arguments += [f"--k8s-feature-gates={format_switches(gates)}"] * bool(gates)
        with tempfile.TemporaryDirectory(prefix="kubematrix-diff-") as scratch:
            behaviours.run_behaviours(live, arguments, options.out or Path(scratch))


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"can't write to {folder}: {error.strerror}. Name another folder with --out.") from None
