"""How much memory this process can still get."""

import sys
from contextlib import suppress
from pathlib import Path

GIB = 2**30


def free_memory() -> int:
    """Of the machine, or of its container."""
    sizes = []
    with suppress(OSError, IndexError, ValueError):
        sizes.append(int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]) * 1024)
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            sizes.append(int(Path("/sys/fs/cgroup", limit).read_text()))
    return min(sizes, default=4 * GIB)


def room_for_this_process() -> int:
    """Also within its `ulimit -v` and `ulimit -d`."""
    limits = []
    if sys.platform != "win32":
        import resource

        limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min([free_memory(), *(limit for limit in limits if limit > 0)])
