"""Finds a component among a machine's processes, be it a plain process or a static pod."""

from contextlib import suppress
from pathlib import Path, PurePosixPath

from kubematrix.testing import ClusterError


def find_process(machine, program):
    """Its folder under /proc, and its arguments."""
    # Without root, a control plane has no processes of its own but its children: /proc shows other clusters' too.
    shared = Path(f"/proc/{machine.pid}/ns/pid").samefile("/proc/self/ns/pid")
    for folder in machine.path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has just ended
            command = (folder / "cmdline").read_bytes().decode(errors="replace").split("\0")
            own = not shared or f"\nPPid:\t{machine.pid}\n".encode() in (folder / "status").read_bytes()
            if own and PurePosixPath(command[0]).name == program:
                return folder, command[1:]
    raise ClusterError(f"no {program} runs on {machine.name}")
