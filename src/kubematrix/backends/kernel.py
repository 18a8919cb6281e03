"""What a node gets from the kernel that it shares with this machine."""

import re
from pathlib import Path

from kubematrix.client.reply import Object, dig


def has_cgroup_v2() -> bool:
    return Path("/sys/fs/cgroup/cgroup.controllers").exists()


def kernel_lacks() -> dict[str, str]:
    hugetlb = "hugetlb" in _read("/sys/fs/cgroup/cgroup.controllers") or Path("/sys/fs/cgroup/hugetlb").is_dir()
    pages = _read("/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages").strip() not in ("", "0")
    checks = {
        "cgroup-v2": (has_cgroup_v2(), "this host uses cgroup v1. Use a host with cgroup v2."),
        "cgroup-v1": (not has_cgroup_v2(), "this host uses cgroup v2. Use a host with cgroup v1."),
        "selinux": (Path("/sys/fs/selinux/enforce").exists(), "this host has none. Use a host that enables it."),
        "swap": (len(_read("/proc/swaps").splitlines()) > 1, "this host has none. Turn some on with swapon."),
        "psi": (bool(_read("/proc/pressure/cpu")), "this kernel doesn't report it. Boot with psi=1."),
        "hugetlb": (hugetlb and pages, "use a host with that controller, and set vm.nr_hugepages to 8 or more."),
        "user-namespaces": (
            _read("/proc/sys/user/max_user_namespaces").strip() not in ("", "0"),
            "this kernel allows none. Raise the sysctl user.max_user_namespaces.",
        ),
        "ipvs": (Path("/proc/net/ip_vs").exists(), "this kernel has no IPVS loaded. Run modprobe ip_vs."),
        "multi-numa": (
            Path("/sys/devices/system/node/node1").exists(),
            "this host has one. Use a host with several.",
        ),
    }
    return {need: remedy for need, (met, remedy) in checks.items() if not met}


def containerd_version(node: Object) -> tuple[int, int] | None:
    """The major and minor version that a Node reports, if its runtime is containerd."""
    found = re.match(r"containerd://v?(\d+)\.(\d+)", dig(node, "status.nodeInfo.containerRuntimeVersion", ""))
    return (int(found[1]), int(found[2])) if found else None


def runtime_lacks(nodes: list[Object]) -> dict[str, str]:
    """The needs that these Node objects show to be unmet."""
    runtimes = sorted({dig(node, "status.nodeInfo.containerRuntimeVersion", "") for node in nodes})
    remedy = f"the nodes run {', '.join(runtimes) or 'no runtime'}. Use --k8s-backend existing with such a cluster."
    checks = {
        "containerd-2": bool(nodes) and all((containerd_version(node) or (0, 0)) >= (2, 1) for node in nodes),
        "docker": any(runtime.startswith("docker://") for runtime in runtimes),
        "windows": any(dig(node, "status.nodeInfo.operatingSystem") == "windows" for node in nodes),
    }
    lacks = {need: remedy for need, met in checks.items() if not met}
    kernels = {dig(node, "status.nodeInfo.kernelVersion", "") for node in nodes}
    if old := sorted(kernel for kernel in kernels if not _maps_owners_on_tmpfs(kernel)):
        lacks["user-namespaces"] = f"a node runs Linux {old[0] or 'of unknown version'}. Use a newer kernel."
    return lacks


def _maps_owners_on_tmpfs(kernel: str) -> bool:
    found = re.match(r"(\d+)\.(\d+)", kernel)
    return bool(found and (int(found[1]), int(found[2])) >= (6, 3))


def _read(path: str) -> str:
    try:
        return Path(path).read_text()
    except OSError:
        return ""
