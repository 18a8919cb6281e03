"""Looks at the machine for anything that a run has changed or left."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from kubematrix.binaries import tools
from kubematrix.client.waiting import poll
from kubematrix.files import cache_folder

_SYSCTLS = [
    "vm/overcommit_memory",
    "vm/panic_on_oom",
    "kernel/panic",
    "kernel/panic_on_oops",
    "kernel/hostname",
    "kernel/keys/root_maxkeys",
    "kernel/keys/root_maxbytes",
    "net/ipv4/ip_forward",
    "net/ipv4/conf/all/route_localnet",
    "net/netfilter/nf_conntrack_max",
]


def private_cache(folder, shared=("programs", "listings")):
    """A cache with its own record of clusters, and the real one's downloads."""
    folder.mkdir(mode=0o700)
    for name in (*shared, *(["locks"] if "programs" in shared else [])):
        (folder / name).symlink_to(cache_folder(name))
    return folder


def settings():
    """What a cluster must leave as it is: sysctls, routes, devices and the firewall."""
    paths = [Path("/proc/sys", name) for name in _SYSCTLS] + [
        Path("/proc/net/route"),
        Path("/proc/net/ip_tables_names"),
    ]
    state = {str(path): path.read_text() for path in paths if os.access(path, os.R_OK)}
    state["devices"] = sorted(psutil.net_if_addrs())
    if os.geteuid() == 0:
        rules = subprocess.run([tools.network_tools() / "iptables-save"], capture_output=True, text=True, check=True)
        state["firewall"] = [line for line in rules.stdout.splitlines() if line.startswith("-")]
    return state


def processes_of(cache):
    """Every live process of the runs and clusters that use this cache."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and process.status() != psutil.STATUS_ZOMBIE:
                if any(value.startswith(str(cache)) for value in process.environ().values()):
                    found.append(process)
    return found


def component(cache, program):
    """The process of this program in the cache's cluster, or None."""
    for process in processes_of(cache):
        with suppress(psutil.Error, IndexError):
            if Path(process.cmdline()[0]).name == program:
                return process
    return None


def cgroups_of(names):
    return [path for path, _, _ in os.walk("/sys/fs/cgroup") if Path(path).name in names]


def leftovers(cache, cluster_names=()):
    found = [repr(process) for process in processes_of(cache)]
    found += [str(path) for path in cache.glob("clusters/*")]
    found += [line for line in Path("/proc/mounts").read_text().splitlines() if f"{cache}/" in line]
    return found + cgroups_of(set(cluster_names))


def assert_nothing_left(cache, cluster_names=(), seconds=0):
    poll("nothing to be left", lambda: leftovers(cache, cluster_names), lambda found: not found, seconds=seconds)
