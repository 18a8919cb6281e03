"""The programs around Kubernetes, each at a fixed version: etcd, the container runtime, CNI, DNS and network tools."""

import re
import shutil
from functools import partial
from pathlib import Path

from kubematrix.binaries import cache, conda, debian, host, sources
from kubematrix.binaries.pinned import Pinned, remedy
from kubematrix.binaries.sources import Source, from_debian, from_github, from_path, says_version
from kubematrix.model.errors import InputError

BUSYBOX_VERSION = "1.37.0"
CNI_PLUGINS_VERSION = "1.3.0"
CONTAINERD_VERSION = "1.7.24"
CONTAINERD_2_VERSION = "2.1.9"
COREDNS_VERSION = "1.8.4"
ETCD_VERSION = "3.5.16"
HELM_VERSION = "4.2.0"
IPTABLES_VERSION = "1.8.11"
LIBSECCOMP_VERSION = "2.6.0"
NFTABLES_VERSION = "1.1.3"
RUNC_VERSION = "1.4.1"
RUNC_PREFIX = "/run/kubematrix-runc"
SYSTEM_PATH = sources.SYSTEM_PATH
_CNI_PLUGINS = ["ptp", "host-local", "loopback", "portmap"]
_CONTAINERD = ["containerd", "containerd-shim-runc-v2", "ctr"]
# The version, Debian's suite that has it, and the versions that can take its place.
_CONTAINERD_BY_MAJOR = {
    1: (CONTAINERD_VERSION, debian.SUITE, r"1\.[67]\.\d+"),
    2: (CONTAINERD_2_VERSION, debian.NEXT_SUITE, r"2\.[1-9]\d*\.\d+"),
}
IPTABLES_COMMANDS = [
    f"{family}{suffix}" for family in ("iptables", "ip6tables") for suffix in ("", "-save", "-restore")
]


def etcd() -> Path:
    return _etcd().folder() / "etcd"


def containerd(major: int = 1) -> Path:
    """The directory with containerd, its shim and ctr: 1.7, or with `major=2`, 2.1."""
    if major not in _CONTAINERD_BY_MAJOR:
        raise InputError(f"there is no containerd {major}. The choices are 1 and 2.")
    return _containerd(major).folder()


def busybox() -> Path:
    """A static busybox: the whole content of the workload image."""
    return _busybox().folder() / "busybox"


def runc() -> Path:
    """It runs where RUNC_PREFIX leads to the directory above its own."""
    return _runc().folder() / "runc"


def cni_plugins() -> Path:
    return _cni_plugins().folder()


def coredns() -> Path:
    return _coredns().folder() / "coredns"


def network_tools() -> Path:
    """The directory with iptables and conntrack, and ipset where apt supplies them."""
    return _network_tools().folder()


def nft() -> Path:
    """Only a test's own kube-proxy needs it."""
    exact = Source(partial(_nft_from_apt, any_suite=False), debian.has_keys)
    exact = exact.checked(says_version("nft", re.escape(NFTABLES_VERSION)))
    others = [Source(partial(_nft_from_apt, any_suite=True), debian.has_apt), from_path(["nft"])]
    return Pinned("nftables", NFTABLES_VERSION, [exact], others, "nft").folder() / "nft"


def traefik(version: str) -> Path:
    archive = f"traefik_v{version}_linux_{host.go_arch()}.tar.gz"
    release = from_github("traefik/traefik", version, archive, f"traefik_v{version}_checksums.txt", ["traefik"])
    return Pinned("traefik", version, [sources.from_conda("traefik", version), release]).folder() / "traefik"


def helm() -> Path:
    return from_conda("kubernetes-helm", "helm", HELM_VERSION)


def from_conda(package: str, program: str, version: str | None = None) -> Path:
    """A self-contained program of a conda-forge package, for this machine."""
    name = f"{package}-{version}" if version else package
    folder = cache.entry(name, lambda to: conda.unpack(conda.package(package, version, host.go_os()), to))
    return folder / "bin" / program


def control_plane_obstacle(*, isolated: bool) -> str | None:
    """Why this host is sure not to get a control plane's programs, if so. It names all that is to be installed."""
    needed = [_etcd(), *([_busybox()] if isolated else [])]
    return _obstacle(needed) and _obstacle(needed + (_of_a_node() if isolated else []))


def node_obstacle() -> str | None:
    """Why this host is sure not to get a node's programs, if so."""
    return _obstacle(_of_a_node())


def _obstacle(programs: list[Pinned]) -> str | None:
    missing = [program for program in programs if not program.is_within_reach()]
    names = ", ".join(dict.fromkeys(program.name for program in missing))
    return f"this host has no source of {names}. {remedy(missing)}" if missing else None


def _of_a_node() -> list[Pinned]:
    containerds = [_containerd(major) for major in _CONTAINERD_BY_MAJOR]
    # Which one a node takes depends on its release.
    runtime = next((each for each in containerds if each.is_within_reach()), containerds[-1])
    return [runtime, _runc(), _cni_plugins(), _coredns(), _network_tools()]


def _etcd() -> Pinned:
    archive = f"etcd-v{ETCD_VERSION}-linux-{host.go_arch()}.tar.gz"
    package = from_debian("etcd-server", ["etcd"])
    exact = [
        package.checked(says_version("etcd", re.escape(ETCD_VERSION))),
        from_github("etcd-io/etcd", ETCD_VERSION, archive, "SHA256SUMS", ["etcd"]),
    ]
    return Pinned("etcd", ETCD_VERSION, exact, [package, from_path(["etcd"])], "etcd")


def _containerd(major: int) -> Pinned:
    version, suite, fits = _CONTAINERD_BY_MAJOR[major]
    archive = f"containerd-static-{version}-linux-{host.go_arch()}.tar.gz"
    package = from_debian("containerd", _CONTAINERD, suite=suite)
    exact = [
        package.checked(says_version("containerd", re.escape(version))),
        from_github("containerd/containerd", version, archive, f"{archive}.sha256sum", _CONTAINERD),
    ]
    others = [source.checked(says_version("containerd", fits)) for source in (package, from_path(_CONTAINERD))]
    return Pinned("containerd", version, exact, others, f"containerd {version.rpartition('.')[0]}")


def _busybox() -> Pinned:
    package = partial(from_debian, "busybox-static", ["busybox"])
    exact = package().checked(says_version("busybox", re.escape(BUSYBOX_VERSION), "--help"))
    others = [package(any_suite=True), from_path(["busybox"], static=True)]
    return Pinned("busybox", BUSYBOX_VERSION, [exact], others, "a static busybox")


def _runc() -> Pinned:
    def fill(folder: Path) -> None:
        conda.unpack(conda.package("runc", RUNC_VERSION), folder)
        conda.unpack(conda.package("libseccomp", LIBSECCOMP_VERSION), folder, keep=("lib/*.so*",))
        # runc starts itself again with an empty environment, so LD_LIBRARY_PATH would not do.
        conda.relocate(folder / "bin" / "runc", RUNC_PREFIX)

    release = from_github("opencontainers/runc", RUNC_VERSION, f"runc.{host.go_arch()}", "runc.sha256sum", ["runc"])
    return Pinned("runc", RUNC_VERSION, [Source(fill), release])


def _cni_plugins() -> Pinned:
    def fill(folder: Path) -> None:
        keep = tuple(f"lib/cni/{plugin}" for plugin in _CNI_PLUGINS)
        conda.unpack(conda.package("cni-plugins", CNI_PLUGINS_VERSION), folder, keep)
        (folder / "lib/cni").rename(folder / "bin")

    archive = f"cni-plugins-linux-{host.go_arch()}-v{CNI_PLUGINS_VERSION}.tgz"
    release = from_github(
        "containernetworking/plugins", CNI_PLUGINS_VERSION, archive, f"{archive}.sha256", _CNI_PLUGINS
    )
    return Pinned("cni-plugins", CNI_PLUGINS_VERSION, [Source(fill), release])


def _coredns() -> Pinned:
    archive = f"coredns_{COREDNS_VERSION}_linux_{host.go_arch()}.tgz"
    release = from_github("coredns/coredns", COREDNS_VERSION, archive, f"{archive}.sha256", ["coredns"])
    # conda-forge builds it for x86-64 only.
    package = [sources.from_conda("coredns", COREDNS_VERSION)] if host.go_arch() == "amd64" else []
    return Pinned("coredns", COREDNS_VERSION, [*package, release])


def _network_tools() -> Pinned:
    exact = Source(partial(_network_tools_from_apt, any_suite=False), debian.has_keys)
    exact = exact.checked(says_version("iptables", re.escape(IPTABLES_VERSION)))
    own = Source(partial(_network_tools_from_apt, any_suite=True), debian.has_apt)
    return Pinned(
        "iptables",
        IPTABLES_VERSION,
        [exact],
        [own, from_path([*IPTABLES_COMMANDS, "conntrack"])],
        "iptables, conntrack",
    )


def _network_tools_from_apt(folder: Path, *, any_suite: bool) -> None:
    _unpack_with_libraries(["iptables", "conntrack", "ipset"], folder, any_suite)
    commands = {name: f"{_within(folder, 'xtables-nft-multi')} {name}" for name in IPTABLES_COMMANDS}
    commands |= {name: _within(folder, f"sbin/{name}") for name in ("conntrack", "ipset")}
    _write_launchers(folder, commands, f"export XTABLES_LIBDIR={_within(folder, 'xtables')}\n")


def _nft_from_apt(folder: Path, *, any_suite: bool) -> None:
    _unpack_with_libraries(["nftables"], folder, any_suite)
    _write_launchers(folder, {"nft": _within(folder, "sbin/nft")})


def _unpack_with_libraries(packages: list[str], folder: Path, any_suite: bool) -> None:
    root = folder / "root"
    root.mkdir()
    debian.unpack(packages, root, dependencies=True, any_suite=any_suite)
    for unused in [*root.glob("usr/share"), *root.glob("usr/lib/*/gconv")]:
        shutil.rmtree(unused)


def _within(folder: Path, pattern: str) -> str:
    """An unpacked file, as a launcher names it."""
    found = next(path for path in (folder / "root").rglob(pattern) if not path.is_symlink())
    return f'"$top/{found.relative_to(folder)}"'


def _write_launchers(folder: Path, commands: dict[str, str], preamble: str = "") -> None:
    # They run on their own loader and C library, so that the host's don't matter.
    libraries = ":".join(f"$top/{path.relative_to(folder)}" for path in (folder / "root").glob("**/lib/*-linux-gnu"))
    (folder / "bin").mkdir()
    for name, command in commands.items():
        (folder / "bin" / name).write_text(
            f'#!/bin/sh\ntop="${{0%/*}}/.."\n{preamble}'
            f'exec {_within(folder, "ld-linux*.so*")} --library-path "{libraries}" {command} "$@"\n'
        )
        (folder / "bin" / name).chmod(0o755)
