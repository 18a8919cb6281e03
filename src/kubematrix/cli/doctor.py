"""kubematrix doctor: what works on this machine."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict

from kubematrix import backends
from kubematrix.backends import inotify, registry
from kubematrix.backends.concurrency import MOST_CLUSTERS
from kubematrix.binaries import cache
from kubematrix.binaries.pinned import SUBSTITUTE
from kubematrix.files import cache_folder
from kubematrix.model.errors import KubematrixError


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "It starts nothing, and doesn't read your kubeconfig. It exits 1 if no back end can start a cluster."
    )


def run(options: Namespace) -> int:
    print(f"cache: {cache_folder()}")
    releases = [name.removeprefix("kubernetes-server-") for name in cache.names("kubernetes-server-")]
    print(f"  releases in it: {', '.join(releases) or 'none yet'}")
    if substitutes := [name.removesuffix(SUBSTITUTE) for name in cache.names() if name.endswith(SUBSTITUTE)]:
        print(f"  taken from apt or PATH, in whatever version they had: {', '.join(substitutes)}")
    for entry in registry.entries():
        advice = {
            "owned": "in use",
            "kept": "kept; end it with kubematrix down",
            "abandoned": "run kubematrix clean",
        }
        print(f"  cluster {entry.folder.name}: {advice[entry.state]}")
    working = [name for name in backends.AUTO_ORDER if _examine(name)]
    print("existing: used only when asked for, with --k8s-backend existing and KUBECONFIG")
    if limits := inotify.limits():
        print(f"inotify: {inotify.describe(limits)}")
        if working and (room := inotify.room(working[0])) is not None and room < MOST_CLUSTERS:
            print(f"  that leaves room for {room} of {working[0]}'s clusters at once. For more: {inotify.REMEDY}")
    print(f"auto chooses: {working[0] if working else 'nothing'}")
    return 0 if working else 1


def _examine(name: str) -> bool:
    backend = backends.named(name)
    try:
        backend.preflight()
        lacks = backend.lacks()
    except KubematrixError as error:
        print(f"{name}: doesn't work here: {error}")
        return False
    print(f"{name}: works")
    by_remedy = defaultdict(list)
    for need, remedy in sorted(lacks.items()):
        by_remedy[remedy].append(need)
    for remedy, needs in by_remedy.items():
        print(f"  no {', '.join(needs)}: {remedy}")
    return True
