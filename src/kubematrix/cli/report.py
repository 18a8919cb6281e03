"""kubematrix report: merges stored results and renders them."""

import datetime
import shutil
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path

from kubematrix.cli.arguments import add_forms, add_options, read_options
from kubematrix.cli.destinations import Destinations, Views
from kubematrix.cli.output import in_colour, show
from kubematrix.model.errors import InputError
from kubematrix.model.results import Results
from kubematrix.model.verdict import objections
from kubematrix.model.versions import OLDEST, Range, Selector, Version, parse_selectors
from kubematrix.options.flags import options_of
from kubematrix.output.words import printable
from kubematrix.report import html, inputs, markdown, store, terminal
from kubematrix.report.folder import ReportFolder
from kubematrix.report.merge import Part, merge, tested


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "results",
        nargs="*",
        type=Path,
        metavar="RESULTS",
        help="a results.json, a report directory, or a directory of those",
    )
    parser.add_argument(
        "--expect",
        action="append",
        default=[],
        metavar="VERSIONS",
        help="fail unless these versions were tested, as in 1.33,1.34 or 1.29..1.34 or supported",
    )
    parser.add_argument(
        "--baseline",
        action="extend",
        nargs="+",
        default=[],
        type=Path,
        metavar="OLD",
        help="as --k8s-baseline, for several at once",
    )
    add_forms(parser)
    add_options(parser, options_of("report"))
    parser.epilog = "It exits 0 if the merged run passed, 1 if not, and 2 if an input could not be read."


def run(options: Namespace) -> int:
    given, destinations, expected = read_options(options), Destinations(options), parse_selectors(options.expect)
    out = given.report
    if not options.results and not expected:
        raise InputError("name the results to merge, as in: kubematrix report reports --out merged")
    baselines = inputs.load_baselines([*options.baseline, *given.baseline])
    files = inputs.find(options.results, ignore=out)
    loaded, unreadable = {}, []
    for file in files:
        try:
            loaded[file] = store.load(file)
        except InputError as error:
            unreadable.append(str(error))
    # One broken job must not cost the report of the others. But a mistyped path must not spoil an input.
    in_place = out and any(file.parent.resolve() == out.resolve() for file in files)
    if unreadable and (in_place or not (expected or any(file.exists() for file in files))):
        raise InputError("\n".join(unreadable))

    folder = out and ReportFolder(out, baselines=baselines, option="--out")
    with folder.reserve() if folder else nullcontext():
        if folder:
            folder.take_logs([(file.parent, results) for file, results in loaded.items()])
        merged = merge([Part(str(file), results) for file, results in loaded.items()])
        missing = [f"{version} was expected, but has no results" for version in _missing(merged, expected)]
        merged.problems = list(dict.fromkeys([*merged.problems, *unreadable, *missing]))
        merged.complete = merged.complete and not unreadable and not missing
        if folder:
            folder.write(merged)
    destinations.write(matrix_views(merged, baselines))
    if out and destinations.form == "text":
        show(f"report: {printable(str(out / 'index.html'))}\n")
    if unreadable:
        raise InputError("\n".join(unreadable))
    return 1 if objections(merged) else 0


def matrix_views(results: Results, baselines: list[Results]) -> Views:
    width = shutil.get_terminal_size().columns
    return {
        "text": lambda: terminal.render(results, width=width, colour=in_colour(), baselines=baselines),
        "json": lambda: store.encode(results).decode(),
        "markdown": lambda: markdown.render(results, baselines),
        "html": lambda: html.render(results, baselines),
    }


def _missing(results: Results, selectors: list[Selector]) -> list[Version]:
    """As in a run, a version that is only within a range may be one that was unavailable. The report says so."""
    skipped = {entry.requested for entry in results.unavailable}
    wanted: set[Version] = set()
    for selector in selectors:
        if isinstance(selector, Version):
            wanted.add(selector)
        elif selector == "supported":
            wanted.update(_supported(results))
        else:
            span = selector if isinstance(selector, Range) else Range(OLDEST, _supported(results)[-1])
            wanted.update(version for version in span.members() if str(version) not in skipped)
    return sorted(version for version in wanted if not tested(results, version))


def _supported(results: Results) -> list[Version]:
    from kubematrix.backends.selection import supported

    return supported([Version.parse(column.version).line for column in results.columns], datetime.date.today())
