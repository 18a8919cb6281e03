"""kubematrix upgrade: rehearses an upgrade in place."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec

from kubematrix.backends.native import NativeBackend
from kubematrix.cli.output import show, tell
from kubematrix.cli.shared import MOST_NODES, add_options, tidy_up, values
from kubematrix.manifests import Manifest
from kubematrix.manifests.prepare import read_all
from kubematrix.model.errors import InputError
from kubematrix.model.gates import parse_gates
from kubematrix.model.spec import Setup, parse_component_flags
from kubematrix.model.versions import parse_testable
from kubematrix.plugin.options import OPTIONS, backend_name
from kubematrix.plugin.settings import choose_backend, texts
from kubematrix.upgrade import Options, rehearse, route
from kubematrix.upgrade.text import as_text

_OPTIONS = ("backend", "mirror", "feature-gates", "component-flag", "timeout-scale")


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It exits 0 for a quiet upgrade, 1 if something was lost, rolled or restarted, and 2 otherwise."
    add = parser.add_argument
    add("start", metavar="FROM", help="1.33 or 1.33.4")
    add("end", metavar="TO", help="a later minor or release")
    add("paths", metavar="PATH", nargs="*", help="manifests: files, folders or - (default: bundled workloads)")
    add("--stand-in-images", action="store_true", help="run our own image in place of those that aren't loaded")
    add("--image-archive", action="append", default=[], type=Path, metavar="FILE", help="images, from docker save")
    add("--nodes", type=int, default=Options.nodes, metavar="N", help="default: %(default)s")
    add("--no-drain", action="store_true", help="upgrade each kubelet under its running pods")
    add("--timeout", type=int, default=Options.seconds, metavar="SECONDS", help="of each wait (default: %(default)s)")
    add("--json", action="store_true", help="print the findings as JSON")
    add_options(parser, [option for option in OPTIONS if option.name in _OPTIONS])


def run(options: Namespace) -> int:
    given = values(options)
    start, end = parse_testable(options.start), parse_testable(options.end)
    if backend_name(given["backend"]) not in ("auto", "native"):
        raise InputError("only the native back end can upgrade in place. Leave out --k8s-backend.")
    if not (1 if options.no_drain else 2) <= options.nodes <= MOST_NODES:
        raise InputError(f"--nodes is {options.nodes}. Give 2 to {MOST_NODES}, or 1 with --no-drain.")
    if options.timeout < 1:
        raise InputError(f"--timeout is {options.timeout}. Give 1 or more.")
    wishes = Options(
        manifests=_manifests(options.paths) if options.paths else None,
        stand_in_images=options.stand_in_images,
        image_archives=options.image_archive,
        nodes=options.nodes,
        drain=not options.no_drain,
        setup=Setup(
            gates=parse_gates(texts(given, "feature_gates")),
            flags=parse_component_flags(texts(given, "component_flag")),
        ),
        seconds=options.timeout,
    )
    backend = choose_backend(given | {"backend": "native"})
    assert isinstance(backend, NativeBackend)
    releases = route(start, end, backend.resolve)
    tidy_up()
    report = rehearse(backend, releases, wishes, tell)
    text = msgspec.json.format(msgspec.json.encode(report), indent=1).decode() if options.json else as_text(report)
    show(f"{text}\n", document=options.json)
    return 2 if report.error else int(not report.quiet)


def _manifests(paths: list[str]) -> list[Manifest]:
    reading = read_all(paths)
    for remark in reading.skipped:
        tell(f"skipped {remark}")
    return reading.manifests
