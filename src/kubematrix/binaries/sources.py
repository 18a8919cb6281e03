"""The places that a program can come from. Each puts it into a directory's bin, or raises Unavailable."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from kubematrix import process
from kubematrix.binaries import conda, debian, download
from kubematrix.model.errors import Unavailable

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class Source(NamedTuple):
    fill: Callable[[Path], None]
    is_open: Callable[[], bool] = lambda: True
    """False if it is sure to fail on this host. It doesn't use the network."""

    def checked(self, check: Callable[[Path], None]) -> "Source":
        """`check` gets the directory with the programs."""

        def fill(folder: Path) -> None:
            self.fill(folder)
            check(folder / "bin")

        return Source(fill, self.is_open)


def from_conda(package: str, version: str) -> Source:
    return Source(lambda folder: conda.unpack(conda.package(package, version), folder))


def from_debian(package: str, programs: Sequence[str], *, any_suite: bool = False, suite: str = debian.SUITE) -> Source:
    def fill(folder: Path) -> None:
        (folder / "bin").mkdir()
        with tempfile.TemporaryDirectory(dir=folder) as name:
            debian.unpack([package], Path(name), dependencies=False, any_suite=any_suite, suite=suite)
            for program in programs:
                if not (found := [path for path in Path(name).rglob(f"bin/{program}") if path.is_file()]):
                    raise Unavailable(f"the package {package} has no {program}")
                found[0].rename(folder / "bin" / program)
        # Debian 13's builds need a newer C library than the oldest hosts have.
        if process.run([folder / "bin" / programs[0], "--help"], seconds=60).returncode:
            raise Unavailable(f"Debian's {package} doesn't run on this host")

    return Source(fill, debian.has_apt if any_suite else debian.has_keys)


def from_github(project: str, version: str, file: str, checksums: str, programs: Sequence[str]) -> Source:
    """`file` is a tar archive with the programs, or the one program itself."""

    def fill(folder: Path) -> None:
        if _github() == "none":
            raise Unavailable("downloads from GitHub are switched off")
        base = f"{_github().rstrip('/')}/{project}/releases/download/v{version}"
        download.fetch_file(
            f"{base}/{file}", folder / file, download.published_sha256(f"{base}/{checksums}", file), file
        )
        if file.endswith((".tar.gz", ".tgz")):
            download.unpack_programs(folder / file, list(programs), folder / "bin")
            (folder / file).unlink()
        else:
            (folder / "bin").mkdir()
            (folder / file).rename(folder / "bin" / programs[0]).chmod(0o755)

    return Source(fill, lambda: _github() != "none")


def from_path(programs: Sequence[str], *, static: bool = False) -> Source:
    def find(program: str) -> str | None:
        found = filter(None, (shutil.which(program), shutil.which(program, path=SYSTEM_PATH)))
        return next((path for path in found if not static or _is_static(Path(path))), None)

    def fill(folder: Path) -> None:
        (folder / "bin").mkdir()
        for program in programs:
            if not (found := find(program)):
                raise Unavailable(f"{'a static ' if static else ''}{program} is not on PATH")
            shutil.copy(found, folder / "bin" / program)

    return Source(fill, lambda: all(map(find, programs)))


def says_version(program: str, fits: str, flag: str = "--version") -> Callable[[Path], None]:
    """A check for `Source.checked`. `fits` is a regular expression for the whole of MAJOR.MINOR.PATCH."""

    def check(folder: Path) -> None:
        try:
            done = process.run([folder / program, flag], seconds=60)
            found = re.search(r"\sv?(\d+\.\d+\.\d+)", done.stdout + done.stderr)
        except (OSError, subprocess.TimeoutExpired):
            found = None
        if not (found and re.fullmatch(fits, found[1])):
            raise Unavailable(f"{program} of version {found[1] if found else 'unknown'} doesn't fit")

    return check


def _github() -> str:
    return os.environ.get("KUBEMATRIX_GITHUB_MIRROR") or "https://github.com"


def _is_static(program: Path) -> bool:
    """Any other program names its loader on its first page."""
    with program.open("rb") as file:
        start = file.read(4096)
    return start.startswith(b"\x7fELF") and b"/ld-" not in start
