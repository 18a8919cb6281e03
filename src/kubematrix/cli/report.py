"""kubematrix report: merges stored results and renders them."""

import datetime
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from kubematrix.cli.output import in_colour, show
from kubematrix.model.errors import InputError
from kubematrix.model.results import Results
from kubematrix.model.verdict import objections
from kubematrix.model.versions import OLDEST, Range, Selector, Version, parse_selectors
from kubematrix.report import inputs, store, terminal
from kubematrix.report.folder import ReportFolder
from kubematrix.report.merge import Part, merge, tested


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "results", nargs="*", type=Path, metavar="RESULTS", help="a results.json, a report folder, or a folder of those"
    )
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where the report goes")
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
        help="earlier results, to name what is newly failing, fixed or flaky",
    )
    parser.epilog = "It exits 0 if the merged run passed, 1 if not, and 2 if an input could not be read."


def run(options: Namespace) -> int:
    expected = parse_selectors(options.expect)
    if not options.results and not expected:
        raise InputError("name the results to merge, as in: kubematrix report reports --out merged")
    baselines = inputs.load_baselines(options.baseline)
    files = inputs.find(options.results, ignore=options.out)
    loaded, unreadable = {}, []
    for file in files:
        try:
            loaded[file] = store.load(file)
        except InputError as error:
            unreadable.append(str(error))
    # One broken job must not cost the report of the others. But a mistyped path must not spoil an input.
    in_place = any(file.parent.resolve() == options.out.resolve() for file in files)
    if unreadable and (in_place or not (expected or any(file.exists() for file in files))):
        raise InputError("\n".join(unreadable))

    folder = ReportFolder(options.out, baselines=baselines, option="--out")
    folder.take_logs([(file.parent, results) for file, results in loaded.items()])
    merged = merge([Part(str(file), results) for file, results in loaded.items()])
    missing = [f"{version} was expected, but has no results" for version in _missing(merged, expected)]
    merged.problems = list(dict.fromkeys([*merged.problems, *unreadable, *missing]))
    merged.complete = merged.complete and not unreadable and not missing
    folder.write(merged)

    text = terminal.render(merged, width=shutil.get_terminal_size().columns, colour=in_colour(), baselines=baselines)
    text += f"report: {terminal.printable(str(options.out / 'index.html'))}\n"
    show(text)
    if unreadable:
        raise InputError("\n".join(unreadable))
    return 1 if objections(merged) else 0


def _missing(results: Results, selectors: list[Selector]) -> list[Version]:
    """As in a run, a version that is only within a range may be one that could not be had. The report says so."""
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
