"""A cluster's own cgroups: one for each machine, in every hierarchy, on cgroup v1 and v2."""

import errno
import os
import time
from contextlib import suppress
from pathlib import Path

from . import linux

ROOT = Path("/sys/fs/cgroup")
_V2_CONTROLLERS = {"cpu", "cpuset", "memory", "pids", "io", "hugetlb"}


def _is_v2() -> bool:
    return (ROOT / "cgroup.controllers").exists()


def _v1_hierarchies() -> dict[Path, tuple[str, str]]:
    """Each mount point, with its controllers and this process's cgroup in it."""
    own = [line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().splitlines()]
    found = {}
    for line in Path("/proc/self/mountinfo").read_text().splitlines():
        mount, _, filesystem = (part.split() for part in line.partition(" - "))
        if filesystem[0] == "cgroup" and Path(mount[4]).parent == ROOT:
            for controllers, path in own:
                if set(controllers.split(",")) <= set(filesystem[-1].split(",")):
                    found[Path(mount[4])] = controllers, os.path.relpath(path, mount[3])
    return found


def folders_for(name: str) -> list[Path]:
    """Where a cluster's cgroups go: beneath ours, so that our limits hold, or on v2 beside it."""
    if _is_v2():
        # A v2 cgroup that holds processes, as ours does, can't pass controllers on.
        return [ROOT / name]
    return [point / path / name for point, (_, path) in _v1_hierarchies().items()]


def create(folder: Path) -> None:
    if _is_v2():
        _pass_controllers_on(folder.parent)
    folder.mkdir(exist_ok=True)
    if folder.name != "system" and (folder / "cpu.shares").exists():
        # By default a whole cluster would weigh as much as one process beside it, and starve on a busy machine.
        (folder / "cpu.shares").write_text("4096")
    for name in ("cpuset.cpus", "cpuset.mems"):
        if not _is_v2() and (folder / name).exists():
            (folder / name).write_text((folder.parent / name).read_text())


def _pass_controllers_on(folder: Path) -> None:
    available = set((folder / "cgroup.controllers").read_text().split())
    enabled = set((folder / "cgroup.subtree_control").read_text().split())
    if not (missing := sorted(_V2_CONTROLLERS & available - enabled)):
        return
    try:
        # All in one write: cpu or pids alone would be taken even where processes are, and spoil it for the others.
        (folder / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in missing))
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        raise OSError(
            f"the cgroup {folder} holds processes, as a container's root does, so it can't pass controllers on. "
            "Start the container with --cgroupns=host, or move its processes into a child cgroup."
        ) from None


def join(folders: list[Path]) -> None:
    for folder in folders:
        (folder / "cgroup.procs").write_text("0")


def become_root_of(folders: list[Path]) -> None:
    """Starts a cgroup namespace at these cgroups, and moves on into their child "system"."""
    for folder in folders:
        create(folder)
    join(folders)
    linux.unshare("cgroup")
    # On v2 the root must be empty before it can pass controllers on, and with nsdelegate the only way out is down.
    children = [folder / "system" for folder in folders]
    if _is_v2():
        for child in children:
            child.mkdir(exist_ok=True)
        join(children)
    for child in children:
        create(child)
    join(children)


def mount_own_view() -> None:
    """A fresh /sys, in which the cgroup namespace's root is the root."""
    v2 = _is_v2()
    hierarchies = {} if v2 else _v1_hierarchies()
    links = {} if v2 else {path: path.readlink() for path in ROOT.iterdir() if path.is_symlink()}
    linux.unmount("/sys")
    linux.mount("sysfs", "/sys", "sysfs")
    if v2:
        return linux.mount("cgroup2", str(ROOT), "cgroup2")
    linux.mount("tmpfs", str(ROOT), "tmpfs", options="mode=755")
    for point, (controllers, _) in hierarchies.items():
        point.mkdir()
        options = f"none,{controllers}" if controllers.startswith("name=") else controllers
        linux.mount("cgroup", str(point), "cgroup", options=options)
    for link, target in links.items():
        link.symlink_to(target)


def remove(folders: list[Path], seconds: float = 15) -> None:
    """Removes them with their children. A cgroup stays busy until its last process is reaped."""
    deadline = time.monotonic() + seconds
    for folder in folders:
        for path, _, _ in os.walk(folder, topdown=False):
            while True:
                try:
                    with suppress(FileNotFoundError):
                        Path(path).rmdir()
                    break
                except OSError as error:
                    if error.errno != errno.EBUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)
