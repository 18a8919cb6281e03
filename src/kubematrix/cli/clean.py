"""kubematrix clean: removes what dead runs left, and prunes the cache."""

import sys
from argparse import ArgumentParser, Namespace

from kubematrix.backends import registry
from kubematrix.backends.cleaning import remove_abandoned
from kubematrix.binaries import cache
from kubematrix.model.errors import InputError
from kubematrix.model.versions import Version


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--cache",
        nargs="?",
        const="old",
        choices=["old", "all"],
        help="also prune downloads: old (the default) keeps each minor's newest release, all keeps nothing",
    )


def run(options: Namespace) -> int:
    cleaned = remove_abandoned(on_existing=True)
    for name in cleaned.removed:
        print(f"removed {name}")
    for failure in cleaned.failures:
        print(f"kubematrix: {failure}", file=sys.stderr)
    unwanted = [name for name in cache.abandoned() if name not in cache.names()]
    if options.cache:
        if live := [entry.folder.name for entry in registry.entries() if entry.state != "abandoned"]:
            raise InputError(f"the cache is in use by {', '.join(live)}. End those first, or wait for their run.")
        unwanted += cache.names() if options.cache == "all" else _superseded()
    freed = sum(cache.discard(name) for name in unwanted)
    if options.cache:
        print(f"freed {freed / 2**20:.0f} MiB of downloads")
    elif not cleaned.removed and not cleaned.failures:
        print("nothing was left behind")
    return 1 if cleaned.failures else 0


def _superseded() -> list[str]:
    prefixes = ("kubernetes-server-", "kubernetes-node-", "kubernetes-client-")
    releases = {name: Version.parse(name.removeprefix(prefix)) for prefix in prefixes for name in cache.names(prefix)}
    newest = {release.line: release for release in sorted(releases.values())}
    return [name for name, release in releases.items() if release != newest[release.line]]
