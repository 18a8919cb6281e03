"""kubematrix list: the bundled behaviours."""

from argparse import ArgumentParser, Namespace

import msgspec

from kubematrix.catalogue.bundled import selected
from kubematrix.cli.arguments import add_forms, add_options, read_options
from kubematrix.cli.destinations import Destinations, views_of
from kubematrix.model.behaviours import Behaviour
from kubematrix.options.flags import options_of
from kubematrix.output.document import Document, Line, Section, Table, code
from kubematrix.output.words import counted

_HEAD = ("behaviour", "alpha", "default", "stable", "until", "gate", "needs", "tags")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("glob", nargs="?", help="only the ids that match, as in 'networking/*'")
    add_forms(parser)
    add_options(parser, options_of("list"))


def run(options: Namespace) -> int:
    given = read_options(options)
    globs = [*given.behaviour, *filter(None, [options.glob])]
    rows = [declared.behaviour for declared in selected(globs, given.tag, given.shard, given.changed)]
    table = Section(table=Table(_HEAD, [*map(_cells, rows)]))
    document = Document("list", "Bundled behaviours", counted(len(rows), "behaviour"), "info", sections=[table])
    Destinations(options).write(views_of([msgspec.to_builtins(row) | {"tags": row.tags} for row in rows], document))
    return 0


def _cells(row: Behaviour) -> list[Line]:
    line = row.timeline
    stages = (line.alpha, line.default or ("not yet" if line.alpha else "always"), line.stable, line.until, line.gate)
    return [code(row.id), *(stage or "" for stage in stages), ", ".join(row.needs), ", ".join(row.tags)]
