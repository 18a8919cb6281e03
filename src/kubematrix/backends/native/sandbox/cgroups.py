"""A cluster's own cgroups: one for each machine, in every hierarchy, on cgroup v1 and v2."""

import errno
import os
import time
from contextlib import suppress
from pathlib import Path

from . import linux

ROOT = Path("/sys/fs/cgroup")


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
        controllers = (folder.parent / "cgroup.controllers").read_text().split()
        enabled = (folder.parent / "cgroup.subtree_control").read_text().split()
        for controller in {"cpu", "cpuset", "memory", "pids", "io", "hugetlb"} & set(controllers) - set(enabled):
            (folder.parent / "cgroup.subtree_control").write_text(f"+{controller}")
    folder.mkdir(exist_ok=True)
    for name in ("cpuset.cpus", "cpuset.mems"):
        if not _is_v2() and (folder / name).exists():
            (folder / name).write_text((folder.parent / name).read_text())


def join(folders: list[Path]) -> None:
    for folder in folders:
        (folder / "cgroup.procs").write_text("0")


def become_root_of(folders: list[Path]) -> None:
    """Starts a cgroup namespace at these cgroups, and moves on into their child "system"."""
    for folder in folders:
        create(folder)
    join(folders)
    linux.unshare("cgroup")
    # On v2 the root must be empty before it can pass controllers on.
    join([folder.with_name("system") for folder in folders])
    for folder in folders:
        create(folder / "system")
    join([folder / "system" for folder in folders])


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
