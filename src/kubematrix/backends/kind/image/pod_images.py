"""Stand-ins for the images that kubeadm would pull, under the names that it expects."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from kubematrix import process
from kubematrix.backends.kind.image.tree import Tree, node_file
from kubematrix.binaries import images, tools
from kubematrix.binaries.releases import Releases
from kubematrix.model.errors import Unavailable
from kubematrix.model.versions import Version

_COMPONENTS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy")
_APPLETS = ("sh", "cat", "grep", "ip", "mv", "sleep")


def expected_names(releases: Releases, version: Version) -> dict[str, str]:
    """Each image's full name, by its short one."""
    command = [
        str(releases.program(version, "kubeadm")),
        "config",
        "images",
        "list",
        f"--kubernetes-version=v{version}",
    ]
    done = process.run(command, seconds=120)
    names = {match[1]: match[0] for match in re.finditer(r"^\S+/([\w-]+):\S+$", done.stdout, re.MULTILINE)}
    if set(names) != {*_COMPONENTS, "etcd", "coredns", "pause"}:
        raise Unavailable(
            f"kubeadm {version} lists other images than kubematrix can build: {done.stdout or done.stderr}\n"
            "Use kind build node-image, and name the result with --k8s-node-image."
        )
    return names


def write(releases: Releases, version: Version, names: dict[str, str], folder: Path) -> Iterator[Path]:
    """Yields each image's archive as soon as it is written."""
    base = _base_layer()
    for short, name in names.items():
        config = {"Env": [f"PATH={tools.SYSTEM_PATH}"]}
        if short == "pause":
            programs, config["Cmd"] = {}, images.IDLE
        elif short == "etcd":
            programs = {"etcd": node_file("etcd").encode(), "etcd-3.5": tools.etcd().read_bytes()}
        elif short == "coredns":
            programs = {"coredns": node_file("coredns").encode(), "coredns-1.8": tools.coredns().read_bytes()}
            config["Entrypoint"] = ["coredns"]
        else:
            programs = {short: releases.program(version, short).read_bytes()}
        own = images.layer({f"usr/local/bin/{program}": content for program, content in programs.items()})
        images.write_archive(folder / f"{short}.tar", [name], [base, own], config)
        yield folder / f"{short}.tar"


def _base_layer() -> bytes:
    """A C library for the programs that are not static, a shell, and what kube-proxy runs."""
    buffer = io.BytesIO()
    with Tree(buffer) as tree:
        tree.copy_packages(tools.network_tools().parent / "root")
        tree.copy("usr/bin/busybox", tools.busybox())
        for applet in _APPLETS:
            tree.link(f"usr/bin/{applet}", "busybox")
    return buffer.getvalue()
