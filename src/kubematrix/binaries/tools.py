"""The programs around Kubernetes: etcd, the container runtime, CNI, DNS and the network tools."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from kubematrix.binaries import cache, conda, debian, download, host
from kubematrix.model.errors import InputError, Unavailable

ETCD_VERSION = "3.5.16"
CONTAINERD_VERSION = "1.7.24"
CONTAINERD_2_VERSION = "2.1.9"
RUNC_PREFIX = "/run/kubematrix-runc"
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_CONTAINERD = ["containerd", "containerd-shim-runc-v2", "ctr"]
_CONTAINERD_BY_MAJOR = {
    1: (CONTAINERD_VERSION, debian.SUITE, ((1, 6), (2, 0))),
    2: (CONTAINERD_2_VERSION, debian.NEXT_SUITE, ((2, 1), (3, 0))),
}
_IPTABLES = [f"{family}{suffix}" for family in ("iptables", "ip6tables") for suffix in ("", "-save", "-restore")]

Source = Callable[[Path], None]
Range = tuple[tuple[int, int], tuple[int, int]]


def etcd() -> Path:
    archive = f"etcd-v{ETCD_VERSION}-linux-{host.go_arch()}.tar.gz"
    release = f"etcd-io/etcd/releases/download/v{ETCD_VERSION}"
    sources = [_from_debian("etcd-server", ["etcd"]), _from_github(release, archive, "SHA256SUMS", ["etcd"])]
    return _first_of("etcd", sources, ["etcd"]) / "etcd"


def containerd(major: int = 1) -> Path:
    """The folder with containerd, its shim and ctr: 1.7, or with `major=2`, 2.1 or a later 2.x."""
    if major not in _CONTAINERD_BY_MAJOR:
        raise InputError(f"there is no containerd {major}. The choices are 1 and 2.")
    version, suite, accepted = _CONTAINERD_BY_MAJOR[major]
    archive = f"containerd-static-{version}-linux-{host.go_arch()}.tar.gz"
    release = f"containerd/containerd/releases/download/v{version}"
    sources = [
        _from_debian("containerd", _CONTAINERD, suite=suite),
        _from_github(release, archive, f"{archive}.sha256sum", _CONTAINERD),
    ]
    return _first_of(f"containerd-{version}", sources, _CONTAINERD, accepted)


def busybox() -> Path:
    """A static busybox: the whole content of the workload image."""
    sources = [_from_debian("busybox-static", ["busybox"], any_suite=True)]
    return _first_of("busybox", sources, ["busybox"]) / "busybox"


def runc() -> Path:
    """It runs where RUNC_PREFIX leads to the folder above its own."""

    def fill(folder: Path) -> None:
        conda.unpack(conda.package("runc"), folder)
        conda.unpack(conda.package("libseccomp"), folder, keep=("lib/*.so*",))
        # runc starts itself again with an empty environment, so LD_LIBRARY_PATH would not do.
        conda.relocate(folder / "bin" / "runc", RUNC_PREFIX)

    return cache.entry("runc", fill) / "bin" / "runc"


def cni_plugins() -> Path:
    keep = tuple(f"lib/cni/{plugin}" for plugin in ("ptp", "host-local", "loopback", "portmap"))
    return cache.entry("cni-plugins", lambda to: conda.unpack(conda.package("cni-plugins"), to, keep)) / "lib/cni"


def from_conda(package: str, program: str, version: str | None = None) -> Path:
    """A self-contained program of a conda-forge package, for this machine."""
    name = f"{package}-{version}" if version else package
    folder = cache.entry(name, lambda to: conda.unpack(conda.package(package, version, host.go_os()), to))
    return folder / "bin" / program


def coredns() -> Path:
    return from_conda("coredns", "coredns")


def network_tools() -> Path:
    """The folder with iptables and conntrack, and ipset where apt supplies them."""
    return _first_of("network-tools-2", [_network_tools_from_apt], [*_IPTABLES, "conntrack"])


def _first_of(name: str, sources: list[Source], programs: list[str], accepted: Range | None = None) -> Path:
    def fill(folder: Path) -> None:
        causes = []
        for source in [*sources, _from_path(programs)]:
            try:
                source(folder)
                if accepted:
                    _check_version(folder / "bin" / programs[0], accepted)
                return
            except Unavailable as error:
                causes.append(str(error).rstrip("."))
                shutil.rmtree(folder)
                folder.mkdir()
        raise Unavailable(f"{name} can't be had: {'; '.join(causes)}. Install it, so that it is on PATH.")

    return cache.entry(name, fill) / "bin"


def _check_version(program: Path, accepted: Range) -> None:
    try:
        said = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        said = ""
    found = re.search(r"\sv?(\d+)\.(\d+)\.\d+", said)
    if not (found and accepted[0] <= (int(found[1]), int(found[2])) < accepted[1]):
        raise Unavailable(f"a {program.name} of version {found[0].strip() if found else 'unknown'} doesn't fit")


def _from_debian(package: str, programs: list[str], any_suite: bool = False, suite: str = debian.SUITE) -> Source:
    def fill(folder: Path) -> None:
        (folder / "bin").mkdir()
        with tempfile.TemporaryDirectory(dir=folder) as name:
            debian.unpack([package], Path(name), dependencies=False, any_suite=any_suite, suite=suite)
            for program in programs:
                next(path for path in Path(name).rglob(f"bin/{program}") if path.is_file()).rename(
                    folder / "bin" / program
                )
        # Debian 13's builds need a newer C library than the oldest hosts have.
        if subprocess.run([folder / "bin" / programs[0], "--help"], capture_output=True, timeout=60).returncode:
            raise Unavailable(f"Debian's {package} doesn't run on this host")

    return fill


def _from_github(release: str, archive: str, checksums: str, programs: list[str]) -> Source:
    def fill(folder: Path) -> None:
        site = os.environ.get("KUBEMATRIX_GITHUB_MIRROR") or "https://github.com"
        if site == "none":
            raise Unavailable("downloads from GitHub are switched off")
        base = f"{site.rstrip('/')}/{release}"
        sha256 = download.published_sha256(f"{base}/{checksums}", archive)
        download.fetch_file(f"{base}/{archive}", folder / archive, sha256, archive)
        download.unpack_programs(folder / archive, programs, folder / "bin")
        (folder / archive).unlink()

    return fill


def _from_path(programs: list[str]) -> Source:
    def fill(folder: Path) -> None:
        (folder / "bin").mkdir()
        for program in programs:
            found = shutil.which(program) or shutil.which(program, path=SYSTEM_PATH)
            if not found:
                raise Unavailable(f"{program} is not on PATH")
            shutil.copy(found, folder / "bin" / program)

    return fill


def _network_tools_from_apt(folder: Path) -> None:
    root = folder / "root"
    root.mkdir()
    debian.unpack(["iptables", "conntrack", "ipset"], root, dependencies=True, any_suite=True)
    for unused in [*root.glob("usr/share"), *root.glob("usr/lib/*/gconv")]:
        shutil.rmtree(unused)

    def find(pattern: str) -> Path:
        return next(path for path in root.rglob(pattern) if not path.is_symlink()).relative_to(folder)

    # They run on their own loader and C library, so that the host's don't matter.
    libraries = ":".join(f"$top/{path.relative_to(folder)}" for path in root.glob("**/lib/*-linux-gnu"))
    (folder / "bin").mkdir()
    commands = {name: f'"$top/{find("xtables-nft-multi")}" {name}' for name in _IPTABLES}
    commands |= {name: f'"$top/{find("sbin/" + name)}"' for name in ("conntrack", "ipset")}
    for name, command in commands.items():
        (folder / "bin" / name).write_text(
            '#!/bin/sh\ntop="${0%/*}/.."\n'
            f'export XTABLES_LIBDIR="$top/{find("xtables")}"\n'
            f'exec "$top/{find("ld-linux*.so*")}" --library-path "{libraries}" {command} "$@"\n'
        )
        (folder / "bin" / name).chmod(0o755)
