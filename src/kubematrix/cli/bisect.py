"""kubematrix bisect: finds the first release at which a behaviour changes."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from kubematrix.bisect.document import ORDER, document, probe_line
from kubematrix.bisect.results import Bisected
from kubematrix.bisect.runner import Runner, is_node_id
from kubematrix.bisect.search import Probe, bisect
from kubematrix.catalogue.bundled import selected
from kubematrix.cli.arguments import add_forms, add_options, read_options
from kubematrix.cli.destinations import Destinations, views_of
from kubematrix.cli.output import tell
from kubematrix.model.errors import InputError
from kubematrix.model.versions import Version, parse_testable
from kubematrix.options.flags import options_of
from kubematrix.options.settings import backend_for, check_setup


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        f"{ORDER} Each run's report goes below --out, by default reports/bisect. "
        "It exits 0 if it found a change, 1 if both ends do the same, and 2 otherwise."
    )
    parser.add_argument("behaviour", metavar="BEHAVIOUR", help="an id from kubematrix list, or a pytest node id")
    parser.add_argument("--good", required=True, metavar="VERSION", help="one end: a minor or a release")
    parser.add_argument("--bad", required=True, metavar="VERSION", help="the other end, older or newer")
    add_forms(parser)
    add_options(parser, options_of("bisect"))


def run(options: Namespace) -> int:
    given, behaviour = read_options(options), options.behaviour
    good, bad, folder = (
        parse_testable(options.good),
        parse_testable(options.bad),
        given.report or Path("reports/bisect"),
    )
    if not is_node_id(behaviour):
        if len(rows := selected([behaviour])) > 1:
            raise InputError(f"{behaviour} is {len(rows)} tests. Choose one: {', '.join(r.behaviour.id for r in rows)}")
    elif not Path(file := behaviour.partition("::")[0]).exists():
        raise InputError(f"there is no {file}. Give a node id as pytest takes it: FILE::TEST.")
    if given.backend == "existing":
        raise InputError("an existing cluster is one release, and a search needs many. Use kind or native.")
    backend = backend_for(given)
    check_setup(backend, given.setup, map(backend.resolve, (good, bad)))
    runner = Runner(behaviour, replace(given, backend=backend.name, report=None).to_argv(), folder)

    def probe(release: Version) -> Probe:
        destinations.begin()
        done = runner(release)
        tell(f"  {probe_line(done)}")
        return done

    with Destinations(options, folder, "bisect") as destinations:
        tell(ORDER)
        found = bisect(good, bad, backend.resolve, probe)
        destinations.write(views_of(Bisected.of(behaviour, found), document(behaviour, found, folder)))
    return 0 if found.change else 1
