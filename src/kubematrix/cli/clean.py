"""kubematrix clean: removes what dead runs left, and prunes the cache."""

import re
from argparse import ArgumentParser, Namespace

from kubematrix.backends import registry
from kubematrix.backends.cleaning import remove_abandoned
from kubematrix.binaries import cache
from kubematrix.cli.output import tell
from kubematrix.model.errors import InputError
from kubematrix.model.versions import Version

_OF_A_RELEASE = re.compile(
    r"(?:kubernetes-(?:server|node|client)|(?:server|node)-archive)-(1\.\d{1,3}\.\d{1,4}(-[a-z0-9.]+)?)"
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--cache",
        nargs="?",
        const="old",
        choices=["old", "all"],
        help="also prune downloads: old (the default) those that a newer patch release supersedes, all every one",
    )


def run(options: Namespace) -> int:
    cleaned = remove_abandoned(on_existing=True)
    for name in cleaned.removed:
        print(f"removed {name}")
    for failure in cleaned.failures:
        tell(f"kubematrix: {failure}")
    freed = cache.discard_unfinished()
    if options.cache:
        if live := [entry.folder.name for entry in registry.entries() if entry.state != "abandoned"]:
            raise InputError(f"the cache is in use by {', '.join(live)}. End those first, or wait for their run.")
        if options.cache == "all":
            freed += sum(map(cache.discard, cache.names())) + cache.discard_listings()
        else:
            freed += sum(map(cache.discard, _superseded()))
        print(f"freed {freed / 2**20:.0f} MiB of downloads")
    elif freed:
        print("removed unfinished downloads")
    elif not cleaned.removed and not cleaned.failures:
        print("nothing was left behind")
    return 1 if cleaned.failures else 0


def _superseded() -> list[str]:
    releases = {name: Version.parse(match[1]) for name in cache.names() if (match := _OF_A_RELEASE.fullmatch(name))}
    # Only a release with a control plane can take an older one's place when there is no network.
    usable = sorted(release for name, release in releases.items() if name.startswith("kubernetes-server-"))
    newest = {release.line: release for release in [*sorted(releases.values()), *usable]}
    return [name for name, release in releases.items() if release < newest[release.line]]
