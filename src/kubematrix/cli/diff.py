"""kubematrix diff: what changes from one version to another."""

import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from kubematrix.cli.arguments import add_forms, add_options, read_options
from kubematrix.cli.destinations import Destinations, views_of
from kubematrix.diff import behaviours, sources
from kubematrix.diff.document import document
from kubematrix.diff.runner import Comparison
from kubematrix.options.flags import options_of
from kubematrix.options.settings import pool_for


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "before",
        metavar="BEFORE",
        help="a version; existing or existing:CONTEXT; binaries; or a stored results.json or diff.json, "
        "as FILE@VERSION if it holds several",
    )
    parser.add_argument("after", metavar="AFTER", nargs="?", help="the same. Not needed after a file with two sides")
    parser.add_argument("--no-behaviours", action="store_true", help="only what an API server and the programs tell")
    parser.add_argument("--fail-on", choices=["breaking", "any"], help="exit 1 if there is such a change")
    add_forms(parser)
    add_options(parser, options_of("diff"))
    parser.epilog = "It exits 0 once the sides are compared, and 2 if they could not be, or not completely."


def run(options: Namespace) -> int:
    given, words = read_options(options), [options.before, *filter(None, [options.after])]
    # A side that is stored in the directory of --out may be all that is left of a cluster.
    stored = [path.resolve() for word in words if (path := sources.file_of(word))]
    inputs = [str(file) for path in stored for file in (path, path / "diff.json")]
    with Destinations(options, given.report, "diff", inputs) as destinations:
        comparison = Comparison(words, given, with_behaviours=not options.no_behaviours)
        if given.report and not {given.report.resolve(), given.report.resolve() / "diff.json"}.intersection(stored):
            for matrix in (given.report.resolve() / name for name in behaviours.FOLDERS):
                if (matrix / "results.json").exists() and not any(path.is_relative_to(matrix) for path in stored):
                    destinations.folder.earlier.folders.append(matrix)
        destinations.begin()
        with (
            pool_for(given, destinations.logs) as pool,
            tempfile.TemporaryDirectory(prefix="kubematrix-diff-") as scratch,
        ):
            diff = comparison.run(pool, given.report or Path(scratch))
        destinations.write(views_of(diff, document(diff)))
    if not diff.complete:
        return 2
    return int(any(options.fail_on == "any" or (options.fail_on and change.breaking) for change in diff.changes))
