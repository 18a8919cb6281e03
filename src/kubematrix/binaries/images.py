"""Container images, written as archives from plain files, so that no registry is needed."""

import hashlib
import io
import json
import tarfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from kubematrix import process
from kubematrix.binaries import cache, host, tools

WORKLOAD_IMAGE = "localhost/kubematrix/busybox:1"
IDLE = ["/bin/sh", "-c", "trap 'exit 0' TERM INT; while :; do sleep 86400 & wait; done"]


def workload_archive() -> Path:
    """The image that the tests' pods run. By default it idles, so it serves as the sandbox image too."""

    def fill(folder: Path) -> None:
        busybox = tools.busybox()
        applets = process.run([busybox, "--list"], seconds=60, check=True).stdout
        write_workload(folder / "image.tar", busybox.read_bytes(), applets.split())

    return cache.entry("workload-image-1", fill) / "image.tar"


def write_workload(archive: Path, busybox: bytes, applets: list[str]) -> None:
    image = layer(
        {"bin/busybox": busybox, "etc/passwd": b"root:x:0:0::/:/bin/sh\n"},
        links={f"bin/{applet}": "busybox" for applet in applets if applet != "busybox"},
    )
    write_archive(archive, [WORKLOAD_IMAGE], [image], {"Cmd": IDLE, "Env": ["PATH=/bin"]})


def layer(files: Mapping[str, bytes], links: Mapping[str, str] | None = None) -> bytes:
    """A layer of executable files and symbolic links, with a /tmp that anyone can write to."""
    links = links or {}
    folders = {str(parent) for name in (*files, *links) for parent in Path(name).parents} - {"."}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name in sorted(folders | {"tmp"}):
            folder = tarfile.TarInfo(name)
            folder.type, folder.mode = tarfile.DIRTYPE, 0o1777 if name == "tmp" else 0o755
            tar.addfile(folder)
        for name, content in files.items():
            _add(tar, name, content)
        for name, target in links.items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            tar.addfile(link)
    return buffer.getvalue()


def write_archive(path: Path, tags: Iterable[str], layers: list[bytes], config: Mapping[str, Any]) -> None:
    """Writes the format of `docker save`, which containerd and every engine import."""
    digests = [hashlib.sha256(content).hexdigest() for content in layers]
    description = json.dumps(
        {
            "architecture": host.go_arch(),
            "os": "linux",
            "config": dict(config),
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}" for digest in digests]},
        }
    ).encode()
    config_name = f"{hashlib.sha256(description).hexdigest()}.json"
    layer_names = [f"{digest}.tar" for digest in digests]
    manifest = [{"Config": config_name, "RepoTags": list(tags), "Layers": layer_names}]
    with tarfile.open(path, "w") as tar:
        _add(tar, "manifest.json", json.dumps(manifest).encode())
        _add(tar, config_name, description)
        for name, content in zip(layer_names, layers, strict=True):
            _add(tar, name, content)


def _add(tar: tarfile.TarFile, name: str, content: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = len(content), 0o755
    tar.addfile(member, io.BytesIO(content))
