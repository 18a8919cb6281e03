"""kubematrix build-image: kind node images, from a release's binaries and with no container registry."""

from argparse import ArgumentParser, Namespace

from kubematrix.backends.kind import engine
from kubematrix.backends.kind.image import build
from kubematrix.backends.native import NativeBackend
from kubematrix.backends.selection import select
from kubematrix.cli.arguments import add_options, read_options
from kubematrix.cli.output import tell
from kubematrix.model.errors import Unavailable
from kubematrix.model.versions import parse_selectors
from kubematrix.options.flags import options_of
from kubematrix.options.settings import own_options


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It prints each image's name. Later runs on kind prefer these images to the published ones."
    parser.add_argument("versions", nargs="+", metavar="VERSION", help="1.34, 1.34.0, 1.29..1.34, supported or all")
    parser.add_argument("--force", action="store_true", help="build again an image that the engine holds already")
    add_options(parser, options_of("build-image"))


def run(options: Namespace) -> int:
    selectors = parse_selectors(options.versions)
    if reason := build.obstacle():
        raise Unavailable(reason)
    found, _ = engine.find()
    binaries = NativeBackend(own_options(read_options(options)))  # it knows which are available
    selection = select(binaries, selectors)
    for skipped in selection.skipped:
        tell(f"kubematrix: skipped {skipped.requested}: {skipped.reason}")
    for release in selection.releases:
        tell(f"node image of {release}")
        print(build.build(found, binaries.releases, release, again=options.force), flush=True)
    return 0
