"""The control plane's and the nodes' private views of the host."""

import os
import socket
import subprocess
from pathlib import Path

from . import cgroups, linux

NODE_NAMESPACES = ("cgroup", "ipc", "uts", "net", "mnt")
_SCRATCH_FOLDERS = ("/run", "/var/lib", "/var/log")
# The kubelet sets these for the whole host unless they already hold what it wants.
_KUBELET_SYSCTLS = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1000000,
    "kernel/keys/root_maxbytes": 25000000,
}


def set_up_control_plane(busybox: str, address: str, visible: list[str]) -> None:
    """Run by PID 1. The control plane is also the router between the nodes."""
    linux.unshare("mnt", "uts", "ipc")
    linux.mount("", "/", flags=linux.RECURSIVE | linux.PRIVATE)
    linux.mount("proc", "/proc", "proc")
    _mount_scratch_folders("control-plane", visible)
    _set_up_host("control-plane")
    ip(busybox, "link set lo up", f"addr add {address}/32 dev lo")


def become_node(name: str, cgroup_folders: list[Path], visible: list[str], links: dict[str, str]) -> None:
    """Run by the process that holds a node's namespaces."""
    cgroups.become_root_of(cgroup_folders)
    linux.unshare("ipc", "uts", "net", "mnt")
    cgroups.mount_own_view()
    for folder in _SCRATCH_FOLDERS:  # the control plane's: an old kubelet would mistake them for its own
        linux.unmount(folder)
    _mount_scratch_folders(name, visible)
    _set_up_host(name)
    for link, target in links.items():
        Path(link).symlink_to(target)
    for setting, value in _KUBELET_SYSCTLS.items():
        _shadow(f"/proc/sys/{setting}", f"{value}\n")
    # A pod in a user namespace may mount a /proc only where the node has one with nothing covered.
    Path("/run/whole-proc").mkdir()
    linux.mount("proc", "/run/whole-proc", "proc")
    linux.mount("", "/", flags=linux.RECURSIVE | linux.SHARED)


def connect_node(busybox: str, pid: int, link: str, router: str, address: str, routes: list[str]) -> None:
    """Joins a node to the control plane by a veth pair."""
    # busybox can't name the peer: the kernel calls it veth0.
    ip(busybox, f"link add {link} type veth", f"link set veth0 netns {pid}", f"addr add {router}/32 dev {link}")
    ip(busybox, f"link set {link} up", f"route add {address} dev {link}")
    ip(busybox, *(f"route add {route} via {address}" for route in routes))
    inside = ["link set lo up", "link set veth0 name eth0", f"addr add {address}/32 dev eth0", "link set eth0 up"]
    # Old kubelets look for a cloud's metadata service, and wait 5 s unless they are refused at once.
    inside.append("route add unreachable 169.254.0.0/16")
    ip(busybox, *inside, f"route add {router} dev eth0", f"route add default via {router}", pid=pid)


def ip(busybox: str, *commands: str, pid: int | None = None) -> None:
    for command in commands:
        done = subprocess.run(
            [busybox, "ip", *command.split()],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            preexec_fn=(lambda: linux.enter(pid, "net")) if pid else None,
        )
        if done.returncode:
            raise OSError(f"ip {command}: {done.stderr.strip()}")


def _mount_scratch_folders(machine: str, visible: list[str]) -> None:
    # Our own directories may lie beneath one of them, as in a home of /var/lib/jenkins.
    hidden = {
        path: os.open(path, os.O_PATH)
        for path in sorted(visible)
        if any(Path(path).is_relative_to(folder) for folder in _SCRATCH_FOLDERS)
    }
    for folder in _SCRATCH_FOLDERS:
        # Old kubelets tell file systems apart by their source, and stop if theirs shares one.
        linux.mount(f"{machine}:{folder}", folder, "tmpfs", options="mode=755")
    for path, handle in hidden.items():
        Path(path).mkdir(parents=True, exist_ok=True)
        linux.mount(f"/proc/self/fd/{handle}", path, flags=linux.BIND)
        os.close(handle)


def _set_up_host(name: str) -> None:
    socket.sethostname(name)
    Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
    # The host's name servers can't be reached from here, and asking them would only time out.
    for path, content in {"/etc/hosts": f"127.0.0.1 localhost {name}\n", "/etc/resolv.conf": ""}.items():
        if Path(path).exists():
            _shadow(path, content)


def _shadow(path: str, content: str) -> None:
    private = Path("/run/shadow", path.strip("/").replace("/", "."))
    private.parent.mkdir(exist_ok=True)
    private.write_text(content)
    if Path(path).exists():
        linux.mount(str(private), path, flags=linux.BIND)
