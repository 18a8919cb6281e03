"""How much runs at once by default. Tests mostly wait, so both numbers exceed the cores."""

import os
import re

from kubematrix.backends import inotify
from kubematrix.memory import GIB, free_memory

MOST_CLUSTERS = 8


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_workers(versions: object) -> int:
    """`versions` is the option as it was given, as this is asked before any is resolved."""
    several = re.search(r",|\.\.|all|supported", str(versions), re.IGNORECASE)
    return min(max((6 if several else 5) * cores(), 6), 12)


def most_clusters(backend: str, asked: int | None) -> int:
    if backend == "existing":
        return 1  # every spec is the same real cluster there
    if asked:
        return asked
    # A native cluster takes about 0.7 GiB and a kind node as much, but kind's start is ten times the work.
    by_cores = 3 * cores() if backend == "native" else cores()
    most = min(by_cores, free_memory() // GIB - 1, MOST_CLUSTERS)
    by_inotify = inotify.room(backend)
    return max(1, most if by_inotify is None else min(most, by_inotify))
