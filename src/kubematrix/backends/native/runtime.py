"""Which containerd a node gets, and its configuration."""

import json
from pathlib import Path

from kubematrix.backends.kernel import kernel_lacks
from kubematrix.binaries import images, tools
from kubematrix.model.versions import Version

CONTAINERD_2_SINCE = "1.30"
"""The oldest release that containerd 2 lists as supported."""

_CONFIG_1 = """version = 2
disabled_plugins = {unused}

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = {sandbox_image}
{pods}
cni.bin_dir = {cni_plugins}
cni.conf_dir = {cni_folder}
"""
_CONFIG_2 = """version = 3
disabled_plugins = {unused}

[plugins."io.containerd.cri.v1.images"]
pinned_images.sandbox = {sandbox_image}

[plugins."io.containerd.cri.v1.runtime"]
{pods}
cni.bin_dirs = [{cni_plugins}]
cni.conf_dir = {cni_folder}

# The kubelet takes its cgroup driver from here. Left open, it would depend on whether the host runs systemd.
[plugins."io.containerd.cri.v1.runtime".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options.SystemdCgroup = false
"""
_UNUSED = [
    "io.containerd.internal.v1.opt",
    "io.containerd.nri.v1.nri",
    *(f"io.containerd.snapshotter.v1.{name}" for name in ("aufs", "btrfs", "zfs", "devmapper")),
]


class Runtime:
    """The containerd of a kubelet of this release."""

    def __init__(self, node_version: Version) -> None:
        self.major = 2 if node_version.at_least(CONTAINERD_2_SINCE) else 1

    def programs(self) -> Path:
        return tools.containerd(self.major)

    def config(self, cni_plugins: Path, cni_folder: Path) -> str:
        pods = {
            "restrict_oom_score_adj": True,
            "disable_apparmor": True,
            "disable_hugetlb_controller": "hugetlb" in kernel_lacks(),
            "enable_cdi": True,
            "cdi_spec_dirs": ["/var/run/cdi"],
        }
        return (_CONFIG_2 if self.major == 2 else _CONFIG_1).format(
            unused=_toml(_UNUSED),
            sandbox_image=_toml(images.WORKLOAD_IMAGE),
            pods="\n".join(f"{name} = {_toml(value)}" for name, value in pods.items()),
            cni_plugins=_toml(str(cni_plugins)),
            cni_folder=_toml(str(cni_folder)),
        )

    def import_command(self, archive: Path) -> list[str]:
        return [str(self.programs() / "ctr"), "--namespace=k8s.io", "images", "import", str(archive)]


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
