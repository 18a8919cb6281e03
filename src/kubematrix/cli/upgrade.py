"""kubematrix upgrade: rehearses an upgrade in place."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from kubematrix.backends.native import NativeBackend
from kubematrix.cli.arguments import MOST_NODES, add_forms, add_options, read_options
from kubematrix.cli.destinations import Destinations, views_of
from kubematrix.cli.output import tell
from kubematrix.manifests import Manifest
from kubematrix.manifests.prepare import require_whole
from kubematrix.model.errors import InputError
from kubematrix.model.versions import parse_testable
from kubematrix.options.flags import options_of
from kubematrix.options.settings import backend_for, pool_for
from kubematrix.rendering import read_rendered
from kubematrix.upgrade import Options, rehearse, route
from kubematrix.upgrade.document import document


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "It exits 0 for a quiet upgrade, 1 if something was lost, rolled, restarted or blocked, and 2 otherwise."
    )
    add = parser.add_argument
    add("start", metavar="FROM", help="1.33 or 1.33.4")
    add("end", metavar="TO", help="a later minor or release")
    add("paths", metavar="PATH", nargs="*", help="manifests: files, directories or - (default: bundled workloads)")
    add("--stand-in-images", action="store_true", help="run our own image in place of those that aren't loaded")
    add("--image-archive", action="append", default=[], type=Path, metavar="FILE", help="images, from docker save")
    add("--nodes", type=int, default=Options.nodes, metavar="N", help="default: %(default)s")
    add("--no-drain", action="store_true", help="upgrade each kubelet under its running pods")
    add(
        "--wait-timeout",
        type=int,
        default=Options.seconds,
        metavar="SECONDS",
        help="of each wait (default: %(default)s)",
    )
    add("--timeout", dest="wait_timeout", type=int, default=SUPPRESS, help=SUPPRESS)  # too like --k8s-timeout
    add_forms(parser)
    add_options(parser, options_of("upgrade"))


def run(options: Namespace) -> int:
    given = read_options(options)
    start, end = parse_testable(options.start), parse_testable(options.end)
    if given.backend not in ("auto", "native"):
        raise InputError("only the native back end can upgrade in place. Leave out --k8s-backend.")
    if not (1 if options.no_drain else 2) <= options.nodes <= MOST_NODES:
        raise InputError(f"--nodes is {options.nodes}. Give 2 to {MOST_NODES}, or 1 with --no-drain.")
    if options.wait_timeout < 1:
        raise InputError(f"--wait-timeout is {options.wait_timeout}. Give 1 or more.")

    def progress(line: str) -> None:
        destinations.begin()  # the first line comes once a cluster is up
        tell(line)

    with Destinations(options, given.report, "upgrade", options.paths) as destinations:
        wishes = Options(
            manifests=_manifests(options.paths) if options.paths else None,
            stand_in_images=options.stand_in_images,
            image_archives=options.image_archive,
            nodes=options.nodes,
            drain=not options.no_drain,
            setup=given.setup,
            seconds=options.wait_timeout,
        )
        backend = backend_for(replace(given, backend="native"))
        assert isinstance(backend, NativeBackend)
        releases = route(start, end, backend.resolve)
        with pool_for(given, destinations.logs) as pool:
            report = rehearse(backend, releases, wishes, progress, pool)
        destinations.write(views_of(report, document(report)))
    return 2 if report.error or pool.problems else int(not report.quiet)


def _manifests(paths: list[str]) -> list[Manifest]:
    reading = read_rendered(paths)
    if reading.charts:
        raise InputError(f"{reading.charts[0]} is a chart. Pipe in the output of `helm template --include-crds`.")
    require_whole(reading, paths)
    for remark in reading.skipped:
        tell(f"skipped {remark}")
    return reading.manifests
