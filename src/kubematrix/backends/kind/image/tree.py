"""Writes a file system as a tar stream, all owned by root, whoever builds it."""

import io
import tarfile
from pathlib import Path, PurePosixPath
from typing import IO

from kubematrix.binaries.tools import IPTABLES_COMMANDS
from kubematrix.files import data_file

_MERGED = ("bin", "sbin", "lib", "lib64")
_UNUSED = ("usr/share/man", "usr/share/info", "usr/share/locale", "usr/share/zsh", "usr/share/bash-completion")


def node_file(name: str) -> str:
    return data_file(f"kind-node/{name}").read_text(encoding="utf-8")


class Tree:
    def __init__(self, file: IO[bytes]) -> None:
        self._tar = tarfile.open(fileobj=file, mode="w", copybufsize=1 << 20)  # type: ignore[call-overload] # noqa: SIM115
        self._made = {"."}

    def __enter__(self) -> "Tree":
        return self

    def __exit__(self, *_: object) -> None:
        self._tar.close()

    def folder(self, name: str, mode: int = 0o755) -> None:
        if name not in self._made:
            self._add(name, tarfile.DIRTYPE, mode)

    def link(self, name: str, target: str) -> None:
        self._add(name, tarfile.SYMTYPE, 0o777, target=target)

    def text(self, name: str, text: str) -> None:
        content = text.encode()
        self._add(name, tarfile.REGTYPE, 0o755 if text.startswith("#!") else 0o644, io.BytesIO(content), len(content))

    def copy(self, name: str, source: Path) -> None:
        status = source.stat()
        with source.open("rb") as file:
            self._add(name, tarfile.REGTYPE, 0o755 if status.st_mode & 0o100 else 0o644, file, status.st_size)

    def copy_archive(self, archive: Path) -> None:
        with tarfile.open(archive) as source:
            for member in source:
                self._write(member, source.extractfile(member) if member.isfile() else None)

    def copy_packages(self, root: Path) -> None:
        """Unpacked Debian packages, with the links that installing them would have made."""
        self.folder("tmp", 0o1777)
        for path in sorted(root.rglob("*")):
            name = path.relative_to(root).as_posix()
            if name in _MERGED or name.startswith(_UNUSED):
                continue
            name = f"usr/{name}" if name.partition("/")[0] in _MERGED else name
            if path.is_symlink():
                self.link(name, str(path.readlink()))
            elif path.is_dir():
                self.folder(name)
            else:
                self.copy(name, path)
        for name in _MERGED:
            self.folder(f"usr/{name}")
            self.link(name, f"usr/{name}")
        for name in IPTABLES_COMMANDS:
            self.link(f"usr/sbin/{name}", "xtables-nft-multi")
        self.folder("run")
        self.link("var/run", "/run")
        self.text("etc/passwd", "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n")
        self.text("etc/group", "root:x:0:\nnogroup:x:65534:\n")
        self.text("etc/nsswitch.conf", "hosts: files dns\n")

    def _add(
        self, name: str, kind: bytes, mode: int, content: IO[bytes] | None = None, size: int = 0, target: str = ""
    ) -> None:
        self.folder(str(PurePosixPath(name).parent))
        member = tarfile.TarInfo(name)
        member.type, member.mode, member.size, member.linkname = kind, mode, size, target
        self._write(member, content)

    def _write(self, member: tarfile.TarInfo, content: IO[bytes] | None) -> None:
        if member.name not in self._made:  # an engine refuses a name that comes twice
            self._made.add(member.name)
            self._tar.addfile(member, content)
