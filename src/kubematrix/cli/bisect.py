"""kubematrix bisect: finds the first release at which a behaviour changes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from kubematrix.bisect import views
from kubematrix.bisect.runner import Runner, is_node_id
from kubematrix.bisect.search import Probe, bisect
from kubematrix.catalogue.bundled import bundled_declarations
from kubematrix.cli.output import show, tell
from kubematrix.cli.shared import add_options, values
from kubematrix.model.errors import InputError, unknown_choice
from kubematrix.model.gates import parse_gates
from kubematrix.model.versions import Version, parse_testable
from kubematrix.plugin.options import OPTIONS, backend_name
from kubematrix.plugin.settings import choose_backend, texts

_PASSED_ON = [
    option
    for option in OPTIONS
    if option.name in ("mirror", "feature-gates", "component-flag", "timeout", "timeout-scale")
]


def configure(parser: ArgumentParser) -> None:
    parser.epilog = f"{views.ORDER} It exits 0 if it found a change, 1 if both ends do the same, and 2 otherwise."
    parser.add_argument("behaviour", metavar="BEHAVIOUR", help="an id from kubematrix list, or a pytest node id")
    parser.add_argument("--good", required=True, metavar="VERSION", help="one end: a minor or a release")
    parser.add_argument("--bad", required=True, metavar="VERSION", help="the other end, older or newer")
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    parser.add_argument(
        "--k8s-report", default="reports/bisect", metavar="DIR", help="for each run's report (default: %(default)s)"
    )
    add_options(parser, [*(option for option in OPTIONS if option.name == "backend"), *_PASSED_ON])


def run(options: Namespace) -> int:
    given, folder = values(options), Path(options.k8s_report)
    good, bad = parse_testable(options.good), parse_testable(options.bad)
    parse_gates(texts(given, "feature_gates"))
    _check_behaviour(options.behaviour)
    if backend_name(given["backend"]) == "existing":
        raise InputError("an existing cluster is one release, and a search needs many. Use kind or native.")
    backend = choose_backend(given)
    passed_on = [f"{option.flag}={value}" for option in _PASSED_ON for value in texts(given, option.key)]
    runner = Runner(options.behaviour, [f"--k8s-backend={backend.name}", *passed_on], folder)

    def probe(release: Version) -> Probe:
        done = runner(release)
        tell(f"  {views.probe_line(done)}")
        return done

    tell(views.ORDER)
    found = bisect(good, bad, backend.resolve, probe)
    text = views.as_json(options.behaviour, found) if options.json else views.as_text(options.behaviour, found, folder)
    show(f"{text}\n", document=options.json)
    return 0 if found.change else 1


def _check_behaviour(behaviour: str) -> None:
    if is_node_id(behaviour):
        if not Path(file := behaviour.partition("::")[0]).exists():
            raise InputError(f"there is no {file}. Give a node id as pytest takes it: FILE::TEST.")
    elif behaviour.partition("[")[0] not in (ids := [declared.behaviour.id for declared in bundled_declarations()]):
        raise unknown_choice("behaviour", behaviour, ids)
