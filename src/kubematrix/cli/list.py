"""kubematrix list: the bundled behaviours."""

import sys
from argparse import ArgumentParser, Namespace
from fnmatch import fnmatchcase

import msgspec
from rich.console import Console
from rich.table import Table

from kubematrix.catalogue.bundled import bundled_declarations
from kubematrix.model.errors import unknown_choice


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("glob", nargs="?", default="*", help="only the ids that match, as in 'networking/*'")
    parser.add_argument("--json", action="store_true", help="print every field, as JSON")


def run(options: Namespace) -> int:
    everything = [declared.behaviour for declared in bundled_declarations()]
    behaviours = [behaviour for behaviour in everything if fnmatchcase(behaviour.id, options.glob.lower())]
    if not behaviours:
        raise unknown_choice("behaviour", options.glob, [behaviour.id for behaviour in everything])
    if options.json:
        print(msgspec.json.format(msgspec.json.encode(behaviours).decode()))
        return 0
    table = Table("behaviour", "alpha", "default", "stable", "until", "gate", "needs", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for behaviour in behaviours:
        line = behaviour.timeline
        default = line.default or ("not yet" if line.alpha else "always")
        table.add_row(behaviour.id, line.alpha, default, line.stable, line.until, line.gate, ", ".join(behaviour.needs))
    Console(width=None if sys.stdout.isatty() else 250, markup=False, highlight=False).print(table)
    return 0
