"""kubematrix down: ends clusters that `up` or --k8s-keep left running."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from kubematrix.backends import cleaning, registry
from kubematrix.backends.registry import Entry
from kubematrix.cli.output import tell
from kubematrix.model.errors import InputError, KubematrixError, unknown_choice
from kubematrix.model.versions import Version


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "With no name, it ends the only such cluster. It never ends the cluster of a run that is under way."
    parser.add_argument("names", metavar="NAME", nargs="*", help="a cluster's name, or its version")
    parser.add_argument("--all", action="store_true", help="every cluster that was left running")


def run(options: Namespace) -> int:
    if options.names and options.all:
        raise InputError("give names or --all, not both.")
    entries = registry.entries()
    kept = [entry for entry in entries if entry.state == "kept"]
    if options.names:
        chosen = list({entry.folder: entry for entry in (_named(name, entries) for name in options.names)}.values())
    else:
        chosen = kept if options.all or not kept else [_only(kept, "several clusters are up")]
    if not chosen:
        print("no cluster was left running")
    return max(map(_end, chosen), default=0)


def _named(name: str, entries: list[Entry]) -> Entry:
    for entry in entries:
        if entry.folder.name == name:
            if entry.state == "owned":
                raise InputError(f"{name} belongs to a run that is under way. End that run instead.")
            return entry
    kept = [entry for entry in entries if entry.state == "kept"]
    matches = []
    with suppress(InputError):
        matches = [entry for entry in kept if entry.access and Version.parse(name).covers(entry.access.spec.version)]
    if not matches:
        raise unknown_choice("cluster", name, [entry.folder.name for entry in kept])
    return _only(matches, f"several clusters of {name} are up")


def _only(entries: list[Entry], trouble: str) -> Entry:
    if len(entries) > 1:
        raise InputError(f"{trouble}. Add --all, or name some: {', '.join(entry.folder.name for entry in entries)}")
    return entries[0]


def _end(entry: Entry) -> int:
    try:
        cleaning.remove(entry)
    except (KubematrixError, OSError) as error:
        tell(f"kubematrix: {entry.folder.name} did not stop cleanly: {error}")
        return 1
    print(f"ended {entry.folder.name}")
    return 0
