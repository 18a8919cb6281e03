"""What the controller and an xdist worker tell each other, on a channel of our own."""

import os
import socket
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from kubematrix.backends.pool import Started
from kubematrix.model.spec import Spec
from kubematrix.plugin.jobs import Job

WORKER_INPUT = "kubematrix"


class Collected(msgspec.Struct, tag=True):
    """From a worker: where it is, and its jobs."""

    site: str
    jobs: list[Job]


class UseCluster(msgspec.Struct, tag=True):
    """To a worker, ahead of a job."""

    nodeid: str
    started: Started


class StartCluster(msgspec.Struct, tag=True):
    """To the worker that owns a remote site's clusters."""

    spec: Spec


class ClusterStarted(msgspec.Struct, tag=True):
    started: Started


class StopCluster(msgspec.Struct, tag=True):
    key: str
    logs: bool
    keep: bool
    check: bool = False


class ClusterStopped(msgspec.Struct, tag=True):
    key: str
    logs: dict[str, str]
    problems: list[str]


class Abandon(msgspec.Struct, tag=True):
    """To a worker: the run was interrupted, so leave the current test."""


class Holding(msgspec.Struct, tag=True):
    """From a worker: it has set-ups to undo before this cluster stops."""

    key: str


class Undo(msgspec.Struct, tag=True):
    """To a worker: the cluster's last test has ended."""

    key: str


class Undone(msgspec.Struct, tag=True):
    key: str


class Leaving(msgspec.Struct, tag=True):
    """From a worker that runs no more tests. If that is early, as after -x, it waits to be told to undo."""


class Problem(msgspec.Struct, tag=True):
    """From a worker: something failed that is no test's."""

    text: str


class Prompt(msgspec.Struct, tag=True):
    """From a worker: what its debugger has printed, and what that does next."""

    text: str
    then: Literal["goes on", "reads", "leaves"]


class Typed(msgspec.Struct, tag=True):
    """To a worker: a line for its debugger, or nothing at the end of the input."""

    line: str


Message = (
    (Abandon | Collected | UseCluster | Problem)
    | (StartCluster | ClusterStarted | StopCluster | ClusterStopped)
    | (Holding | Undo | Undone | Leaving)
    | (Prompt | Typed)
)
_decoder = msgspec.json.Decoder(Message)


def encode(message: Message) -> bytes:
    return msgspec.json.encode(message)


def decode(data: bytes) -> Message:
    message: Message = _decoder.decode(data)
    return message


def this_site() -> str:
    """Equal for processes that can share a cluster: the same user, files and loopback."""
    parts = [socket.gethostname(), os.environ.get("KUBEMATRIX_CACHE", ""), str(Path("~").expanduser())]
    with suppress(OSError):
        parts += [str(Path("/proc/self/ns/net").readlink()), Path("/proc/sys/kernel/random/boot_id").read_text()]
    return f"{parts[0]}-{zlib.crc32(repr(parts).encode()):08x}"
