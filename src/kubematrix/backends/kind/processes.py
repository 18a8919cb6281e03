"""A kind node restarts a component that dies, so only its process id shows that one has."""

import re
from collections.abc import Mapping

LISTING = "cat /proc/[0-9]*/stat 2>/dev/null; true"
# As the kernel shortens them.
_COMPONENTS = ("etcd", "kube-apiserver", "kube-controller", "kube-scheduler", "kubelet", "kube-proxy", "containerd")
_PROCESS = re.compile(r"^(\d+) \((.*)\) (\S) ", re.MULTILINE)


def components(listing: str) -> dict[str, int]:
    """Each component's process id. A younger process of the same name is a child that it has just forked."""
    found = sorted(((int(pid), name) for pid, name, _ in _PROCESS.findall(listing)), reverse=True)
    return {name: pid for pid, name in found if name in _COMPONENTS}


def troubles(original: Mapping[str, int], listing: str) -> list[str]:
    """What has become of the components that no longer run as they did."""
    states = {(name, int(pid)): state for pid, name, state in _PROCESS.findall(listing)}
    words = {"T": "is frozen", "Z": "has died"}
    return [
        f"{name} {words[state]}" for name, pid in original.items() if (state := states.get((name, pid), "Z")) in words
    ]
