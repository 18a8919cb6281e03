"""kubematrix check: your manifests, on a real API server of each version."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from kubematrix.check import junit
from kubematrix.check.document import document
from kubematrix.check.ignores import Ignores
from kubematrix.check.results import Checked
from kubematrix.check.runner import Check
from kubematrix.cli.arguments import add_forms, add_judging, add_options, read_options, require_namespace
from kubematrix.cli.destinations import Destinations, Views, views_of
from kubematrix.cli.output import tell
from kubematrix.manifests.records import helm_objects
from kubematrix.model.errors import InputError
from kubematrix.options.flags import options_of
from kubematrix.options.settings import pool_for
from kubematrix.rendering import read_rendered
from kubematrix.rendering.helm import Charts


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a file, a directory, a chart, a kustomization, or - for standard input",
    )
    add_judging(parser)
    parser.add_argument("-n", dest="namespace", help=SUPPRESS)  # in a run, -n is the number of workers
    add_forms(parser, with_files=("markdown", "html"))
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    add_options(parser, options_of("check"))
    parser.epilog = (
        "It exits 0 if every object is accepted or only warned about, 1 if one is rejected, is not served or loses "
        "a field, and 2 if something could not be read or checked."
    )


def run(options: Namespace) -> int:
    given, paths, namespace = read_options(options), options.paths, options.namespace
    if not given.names_a_cluster:
        raise InputError("name the versions to check on, as in: kubematrix check deploy/ --k8s-version 1.33,1.34")
    require_namespace(namespace)
    with Destinations(options, given.report, "check", paths) as destinations:
        destinations.write_files(_views(Checked(errors=["the check did not finish"])), streams=False)
        ignores = Ignores(options.ignore)
        reading = read_rendered(paths)
        reading.add(helm_objects(reading.manifests))
        for problem in reading.problems:
            tell(str(problem))
        checked = Checked(errors=[f"there is nothing to check: no Kubernetes object in {', '.join(paths)}"])
        if reading.manifests or reading.charts:
            check = Check(given)
            destinations.begin()
            with pool_for(given, destinations.logs) as pool:
                checked = check.run(reading.manifests, namespace, pool, Charts(reading.charts, options.values), ignores)
        elif not all(path == "-" or os.path.lexists(path) for path in paths):
            destinations.spare_folder()  # a typo. The files that flags name still say that nothing was checked
        checked.unreadable, checked.skipped = reading.problems, reading.skipped
        checked.unread = [remark.file for remark in reading.unread]
        checked.fail_on, checked.stale_ignores = options.fail_on, [] if checked.problems() else ignores.stale()
        for error in checked.errors:
            tell(f"kubematrix: {error}")
        destinations.write(_views(checked))
    return checked.status


def _views(checked: Checked) -> Views:
    return views_of(checked, document(checked)) | {"junit": partial(junit.render, checked)}
