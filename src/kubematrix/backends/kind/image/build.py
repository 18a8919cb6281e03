"""Builds a node image and hands it to the engine."""

import hashlib
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from kubematrix.backends.kind.engine import Engine
from kubematrix.backends.kind.image import pod_images
from kubematrix.backends.kind.image.tree import Tree, node_file
from kubematrix.binaries import cache, debian, progress, tools
from kubematrix.binaries.releases import Releases
from kubematrix.files import cache_folder
from kubematrix.model.errors import Unavailable
from kubematrix.model.versions import Version

# Raise the number with every change to what an image holds, so that images of an older recipe are not used.
REPOSITORY = "localhost/kubematrix/node-1"
_PACKAGES = [
    *("base-files", "bash", "conntrack", "coreutils", "dash", "findutils", "grep", "hostname", "iproute2", "iptables"),
    *("libc-bin", "mount", "runc", "sed", "systemd", "tar", "util-linux"),
]
_UNITS = "etc/systemd/system"
# They would act on the host's kernel or consoles, or wait for devices that a container doesn't have.
_MASKED = [
    *("getty.target", "sys-kernel-config.mount", "sys-kernel-debug.mount", "sys-kernel-tracing.mount", "tmp.mount"),
    *("systemd-binfmt.service", "systemd-firstboot.service", "systemd-modules-load.service", "systemd-sysctl.service"),
    *("systemd-journald-audit.socket", "systemd-logind.service", "proc-sys-fs-binfmt_misc.automount"),
]


def name_of(version: Version) -> str:
    return f"{REPOSITORY}:v{str(version).replace('+', '_')}"


def built(engine: Engine) -> list[Version]:
    """The releases whose images the engine holds, oldest first."""
    tags = engine.run("images", "--format={{.Tag}}", REPOSITORY).split()
    return sorted(Version.parse(tag.replace("_", "+")) for tag in tags if tag.startswith("v1."))


def obstacle() -> str | None:
    """Why no image can be built on this machine, if so."""
    if sys.platform == "linux" and debian.has_apt():
        return None
    return (
        "building a node image needs a Linux host with apt. Build it on one and carry it over with docker save, "
        "or use kind build node-image and --k8s-node-image."
    )


def build(engine: Engine, releases: Releases, version: Version, *, again: bool = False) -> str:
    """Returns the image's name. Unless `again`, one that the engine holds already will do."""
    name = name_of(version)
    with FileLock(cache_folder("locks") / f"node-image-{version}.lock"):
        if not again and engine.has_image(name):
            return name
        if reason := obstacle():
            raise Unavailable(reason)
        system = _system()
        try:
            with tempfile.TemporaryFile(dir=cache_folder()) as file:
                with Tree(file) as tree:
                    tree.copy_archive(system)
                    _add_runtime(tree)
                    _add_release(tree, releases, version)
                file.seek(0)
                settings = ['ENTRYPOINT ["/kind/bin/boot"]', "STOPSIGNAL SIGRTMIN+3"]
                settings += ["ENV container=docker", f"ENV PATH={tools.SYSTEM_PATH}"]
                changes = [f"--change={setting}" for setting in settings]
                engine.run("import", *changes, "-", name, stdin=file, seconds=1800)
        except OSError as error:
            raise Unavailable(
                f"can't write the image in {cache_folder()}: {error.strerror or error}. It needs 2 GB of free space."
            ) from None
    return name


def _system() -> Path:
    """The operating system, the same for every release. No package's own scripts run, so it needs no root."""

    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as root, (folder / "system.tar").open("wb") as file:
            debian.unpack(_PACKAGES, Path(root), dependencies=True, any_suite=True)
            with Tree(file) as tree:
                tree.copy_packages(Path(root))

    return cache.entry(f"kind-node-{hashlib.sha256(str(_PACKAGES).encode()).hexdigest()[:8]}", fill) / "system.tar"


def _add_runtime(tree: Tree) -> None:
    for program in sorted(tools.containerd().iterdir()):
        tree.copy(f"usr/local/bin/{program.name}", program)
    for plugin in sorted(tools.cni_plugins().iterdir()):
        tree.copy(f"opt/cni/bin/{plugin.name}", plugin)
    for script in ("boot", "kubelet-cgroups", "pod-network", "private-sysctls"):
        tree.text(f"kind/bin/{script}", node_file(script))
    for unit in ("containerd.service", "kubelet.service", "pod-images.service"):
        tree.text(f"{_UNITS}/{unit}", node_file(unit))
        tree.link(f"{_UNITS}/multi-user.target.wants/{unit}", f"../{unit}")
    for unit in _MASKED:
        tree.link(f"{_UNITS}/{unit}", "/dev/null")
    tree.link(f"{_UNITS}/default.target", "/usr/lib/systemd/system/multi-user.target")
    tree.text("etc/systemd/journald.conf.d/node.conf", "[Journal]\nReadKMsg=no\n")
    for folder in ("etc/cni/net.d", "etc/kubernetes/manifests", "root"):
        tree.folder(folder)


def _add_release(tree: Tree, releases: Releases, version: Version) -> None:
    names = pod_images.expected_names(releases, version)
    for program in ("kubeadm", "kubelet", "kubectl"):
        tree.copy(f"usr/bin/{program}", releases.program(version, program))
    tree.text("kind/version", f"v{version}")
    tree.text("kind/manifests/default-cni.yaml", node_file("network.yaml").replace("@pause@", names["pause"]))
    # kind gives the kubelet the systemd cgroup driver from 1.24, and containerd must agree.
    config = node_file("containerd.toml").replace("@systemd-cgroups@", str(version.at_least("1.24")).lower())
    tree.text("etc/containerd/config.toml", config.replace("@pause@", names["pause"]))
    with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
        for archive in pod_images.write(releases, version, names, Path(scratch)):
            if progress.cancelled.is_set():
                raise Unavailable("the run ended while the node image was being built")
            tree.copy(f"kind/images/{archive.name}", archive)
            archive.unlink()
