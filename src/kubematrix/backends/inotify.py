"""The kernel's inotify limits. They count for each user, so all of root's clusters share them."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kubematrix.backends.kernel import has_cgroup_v2

REMEDY = "sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288"
_SYSCTLS = Path("/proc/sys")
_SYMPTOMS = re.compile(r"inotify|fsnotify|too many open files", re.IGNORECASE)


class Amount(NamedTuple):
    instances: int
    watches: int


# A cluster with one node. kind adds systemd, and runs the control plane in pods.
_OF_A_CLUSTER = {"native": Amount(20, 500), "kind": Amount(30, 1000)}
# On cgroup v2 each container takes an instance, and so does each pod's sandbox.
_OF_KINDS_PODS = 16
_OF_THE_TESTS_PODS = 40


def limits() -> Amount | None:
    """None where there are none to read, as on other systems than Linux."""

    def read(what: str) -> int:
        files = (_SYSCTLS / f"fs/inotify/max_user_{what}", _SYSCTLS / f"user/max_inotify_{what}")
        return min(int(file.read_text()) for file in files if file.exists())

    with suppress(OSError, ValueError):
        return Amount(read("instances"), read("watches"))
    return None


def room(backend: str) -> int | None:
    """How many more clusters fit, if that can be known."""
    if not (most := limits()) or backend not in _OF_A_CLUSTER:
        return None
    used, (instances, watches) = _in_use(), _OF_A_CLUSTER[backend]
    free = most.instances - used.instances
    if has_cgroup_v2():
        free -= _OF_THE_TESTS_PODS
        instances += _OF_KINDS_PODS if backend == "kind" else 0
    return max(0, min(free // instances, (most.watches - used.watches) // watches))


def describe(most: Amount) -> str:
    return f"fs.inotify.max_user_instances is {most.instances} and fs.inotify.max_user_watches is {most.watches}"


def advice(backend: str, failure: str) -> str:
    """A line to add to a failed start's error, if these limits may be its cause."""
    if (most := limits()) and (_SYMPTOMS.search(failure) or room(backend) == 0):
        return (
            f"\nThe host may have run out of inotify instances or watches: {describe(most)}. "
            f"Lower --k8s-max-clusters, or raise them: {REMEDY}"
        )
    return ""


def _in_use() -> Amount:
    """By this user. Only root can see what the nodes of a rootful engine take."""
    instances = watches = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if process.stat().st_uid == os.geteuid():
                for handle in (process / "fd").iterdir():
                    with suppress(OSError):
                        if handle.readlink().name == "anon_inode:inotify":
                            instances += 1
                            watches += (process / "fdinfo" / handle.name).read_bytes().count(b"inotify wd:")
    return Amount(instances, watches)
