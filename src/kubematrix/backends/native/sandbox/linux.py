"""System calls that Python 3.11 doesn't offer, or that a build for old systems, such as conda's, leaves out."""

import ctypes
import os
import signal
import struct
from contextlib import suppress

NAMESPACES = {
    "cgroup": 0x02000000,
    "uts": 0x04000000,
    "ipc": 0x08000000,
    "pid": 0x20000000,
    "net": 0x40000000,
    "mnt": 0x00020000,
    "user": 0x10000000,
}
BIND, RECURSIVE, PRIVATE, SHARED = 0x1000, 0x4000, 0x40000, 0x100000
_SET_PARENT_DEATH_SIGNAL, _SET_TIMER_SLACK, _DETACH = 1, 29, 2
_TIMER_SLACK_NANOSECONDS, _TURN_NANOSECONDS = 3_000_000, 20_000_000
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434  # the same on every architecture that Kubernetes has
_libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int, what: str) -> None:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{what}: {os.strerror(code)}")


def unshare(*kinds: str) -> None:
    _check(_libc.unshare(sum(NAMESPACES[kind] for kind in kinds)), f"making {', '.join(kinds)} namespaces")


def enter(pid: int | str, *kinds: str) -> None:
    """Moves this thread into namespaces of another process."""
    handles = [os.open(f"/proc/{pid}/ns/{kind}", os.O_RDONLY) for kind in kinds]
    try:
        for kind, handle in zip(kinds, handles, strict=True):
            _check(_libc.setns(handle, NAMESPACES[kind]), f"entering a {kind} namespace")
    finally:
        for handle in handles:
            os.close(handle)


def mount(source: str, target: str, filesystem: str = "", flags: int = 0, options: str = "") -> None:
    paths = os.fsencode(source), os.fsencode(target)
    result = _libc.mount(*paths, filesystem.encode(), ctypes.c_ulong(flags), options.encode())
    _check(result, f"mounting {target}")


def unmount(target: str) -> None:
    """Detaches a mount with all that is beneath it."""
    _check(_libc.umount2(os.fsencode(target), _DETACH), f"unmounting {target}")


def die_with_parent() -> None:
    _check(_libc.prctl(_SET_PARENT_DEATH_SIGNAL, ctypes.c_ulong(signal.SIGKILL), 0, 0, 0), "prctl")


def take_long_turns() -> None:
    """This thread and its offspring don't interrupt others as they wake, and from Linux 6.12 keep a core longer.

    Only for callers of release 0.1.0, as is `wake_less_often`: both make Kubernetes' own races likelier.
    """
    number = _SCHED_SETATTR.get(os.uname().machine)
    with suppress(OSError):
        if number and os.sched_getscheduler(0) == os.SCHED_OTHER:
            niceness = os.getpriority(os.PRIO_PROCESS, 0)
            attributes = struct.pack("IIQiIQQQ", 48, os.SCHED_BATCH, 0, niceness, 0, _TURN_NANOSECONDS, 0, 0)
            _libc.syscall(ctypes.c_long(number), ctypes.c_long(0), attributes, ctypes.c_long(0))


def wake_less_often() -> None:
    """The timers of this thread and its offspring may be a little late, so that Go's many fire together."""
    _libc.prctl(_SET_TIMER_SLACK, ctypes.c_ulong(_TIMER_SLACK_NANOSECONDS), 0, 0, 0)


def open_process(pid: int) -> int:
    """A handle that keeps meaning this process, also after its id has passed to another."""
    handle: int = _libc.syscall(*map(ctypes.c_long, (_PIDFD_OPEN, pid, 0)))
    _check(handle, "pidfd_open")
    return handle


def signal_process(handle: int, number: int) -> None:
    _check(_libc.syscall(*map(ctypes.c_long, (_PIDFD_SEND_SIGNAL, handle, number, 0, 0))), "pidfd_send_signal")
