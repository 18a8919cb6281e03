"""The programs around Kubernetes: their pins, their sources on other hosts, and what happens without any."""

import hashlib
import io
import os
import platform
import sys
import tarfile

import pytest

from kubematrix import backends
from kubematrix.binaries import cache, debian, progress, sources, tools
from kubematrix.files import cache_folder, is_root
from kubematrix.model.errors import Unavailable
from tests.support.product import kubematrix, run_pytest

pytestmark = pytest.mark.usefixtures("empty_cache")
CONTAINERD = ["bin/containerd", "bin/containerd-shim-runc-v2", "bin/ctr"]
STATIC, DYNAMIC = b"\x7fELF", b"\x7fELF/lib64/ld-linux-x86-64.so.2"


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    """A host without apt, whose PATH holds only what the test puts there."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(sources, "SYSTEM_PATH", str(tmp_path / "bin"))

    def put(name, content):
        (tmp_path / "bin" / name).write_bytes(content)
        (tmp_path / "bin" / name).chmod(0o755)

    return put


@pytest.fixture
def publish(mirror, monkeypatch):
    monkeypatch.setenv("KUBEMATRIX_GITHUB_MIRROR", mirror.url)

    def publish(project, version, file, checksums, members):
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
            for name in members:
                member = tarfile.TarInfo(name)
                member.size = 3
                tar.addfile(member, io.BytesIO(b"arm"))
        base, content = f"/{project}/releases/download/v{version}", buffer.getvalue() if members else b"arm"
        mirror.files[f"{base}/{file}"] = content
        mirror.files[f"{base}/{checksums.format(file)}"] = f"{hashlib.sha256(content).hexdigest()}  {file}\n".encode()

    return publish


ON_ARM = {
    "coredns-1.8.4": (tools.coredns, "coredns/coredns", "coredns_1.8.4_linux_arm64.tgz", "{}.sha256", ["coredns"]),
    "runc-1.4.1": (tools.runc, "opencontainers/runc", "runc.arm64", "runc.sha256sum", []),
    "etcd-3.5.16": (tools.etcd, "etcd-io/etcd", "etcd-v3.5.16-linux-arm64.tar.gz", "SHA256SUMS", ["release/etcd"]),
    "cni-plugins-1.3.0": (
        lambda: tools.cni_plugins() / "ptp",
        *("containernetworking/plugins", "cni-plugins-linux-arm64-v1.3.0.tgz", "{}.sha256"),
        ["./ptp", "./host-local", "./loopback", "./portmap"],
    ),
    "containerd-2.1.9": (
        lambda: tools.containerd(2) / "ctr",
        *("containerd/containerd", "containerd-static-2.1.9-linux-arm64.tar.gz", "{}.sha256sum", CONTAINERD),
    ),
    "traefik-2.11.2": (
        lambda: tools.traefik("2.11.2"),
        *("traefik/traefik", "traefik_v2.11.2_linux_arm64.tar.gz", "traefik_v2.11.2_checksums.txt", ["traefik"]),
    ),
}


@pytest.mark.parametrize("entry", ON_ARM)
def test_arm_gets_each_program_from_its_own_release_if_the_checksum_fits(on_path, publish, mirror, monkeypatch, entry):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    monkeypatch.setattr(progress.cancelled, "wait", lambda seconds: False)
    fetch, project, file, *rest = ON_ARM[entry]
    publish(project, entry.rpartition("-")[2], file, *rest)
    whole = dict(mirror.files)
    mirror.files |= {path: b"other" for path in whole if path.endswith(f"/{file}")}
    with pytest.raises(Unavailable, match="not the published"):
        fetch()
    mirror.files |= whole
    assert fetch().read_bytes() == b"arm"
    assert os.access(fetch(), os.X_OK)
    assert cache.names() == [entry]


def test_a_newer_package_does_not_take_the_pinned_ones_place(mirror, monkeypatch):
    monkeypatch.setenv("KUBEMATRIX_CONDA_CHANNEL", mirror.publish_on_conda("coredns", "1.15.0", "0"))
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    with pytest.raises(Unavailable, match=r"conda-forge has no coredns 1\.8\.4"):
        tools.coredns()


@pytest.mark.parametrize(
    ("in_debian", "entry"), [("2.1.9", "containerd-2.1.9"), ("2.3.0", "containerd-2.1.9-substitute")]
)
def test_another_version_is_never_kept_under_the_pinned_name(monkeypatch, tmp_path, in_debian, entry):
    def unpack(packages, folder, **_):
        (folder / "bin").mkdir()
        for name in CONTAINERD:
            (folder / name).write_text(f"#!/bin/sh\necho containerd v{in_debian}\n")
            (folder / name).chmod(0o755)

    monkeypatch.setattr(debian, "unpack", unpack)
    assert tools.containerd(2).parent.name == entry
    monkeypatch.setattr(debian, "unpack", None)  # a warm cache asks no source
    assert tools.containerd(2).parent.name == entry
    assert ("they had: containerd-2.1.9" in kubematrix("doctor", cwd=tmp_path).stdout) == (in_debian != "2.1.9")


def test_a_busybox_on_path_must_be_static(on_path):
    on_path("busybox", DYNAMIC)
    with pytest.raises(Unavailable, match="on PATH: a static busybox"):
        tools.busybox()
    on_path("busybox", STATIC)
    assert tools.busybox().read_bytes() == STATIC


@pytest.mark.skipif(not is_root(), reason="only root's clusters need these programs")
def test_a_host_without_a_source_is_told_so_before_anything_starts(on_path, publish, monkeypatch):
    native = backends.named("native")
    monkeypatch.setattr(native, "_obstacle", None)
    with pytest.raises(Unavailable, match=r"on PATH: a static busybox, iptables, conntrack\.$"):
        native.preflight()
    on_path("busybox", STATIC)
    native.preflight()
    assert native.lacks()["node"].endswith("on PATH: iptables, conntrack.")
    for name in [*tools.IPTABLES_COMMANDS, "conntrack"]:
        on_path(name, DYNAMIC)
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    assert "node" not in native.lacks()
    monkeypatch.setenv("KUBEMATRIX_GITHUB_MIRROR", "none")
    assert "For coredns, make GitHub reachable" in native.lacks()["node"]
    monkeypatch.setattr(platform, "machine", lambda: "riscv64")
    with pytest.raises(Unavailable, match="no programs for the riscv64 processor"):
        native.preflight()


WANTS_COREDNS = """
import pytest
from kubematrix.binaries import tools

@pytest.mark.parametrize("number", range(6))
def test_it(number):
    tools.coredns()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it uses the native back end")
def test_what_cannot_be_had_is_tried_once_in_each_run_by_all_workers_together(mirror, publish, tmp_path):
    mirror.publish("1.27.3")
    (tmp_path / "test_wants.py").write_text(WANTS_COREDNS)
    for runs, workers in enumerate(("-n2", "-n0"), 1):
        done = run_pytest("--k8s-version=1.27.3", "--k8s-backend=native", workers, cwd=tmp_path)
        assert "6 failed" in done.stdout, done
        assert "coredns 1.8.4 is unavailable" in done.stdout
        assert sum("coredns" in path for path in mirror.requests) == runs
    assert not list(cache_folder("locks").glob("*.failed"))


def test_a_download_that_was_given_up_is_tried_again_in_the_same_run():
    def give_up(folder):
        progress.cancelled.set()
        raise Unavailable("the run has ended")

    with cache.one_run():
        try:
            with pytest.raises(Unavailable):
                cache.entry("tool", give_up)
        finally:
            progress.cancelled.clear()
        assert cache.entry("tool", lambda folder: (folder / "file").touch()).is_dir()
