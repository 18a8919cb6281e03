"""Debian packages, unpacked into the cache. apt runs on private state, so nothing is installed."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kubematrix.binaries.children import run_while_wanted
from kubematrix.binaries.progress import fetching
from kubematrix.model.errors import Unavailable

SUITE = "trixie"
NEXT_SUITE = "forky"
_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


def has_apt() -> bool:
    return all(shutil.which(program) for program in ("apt-get", "dpkg-deb"))


def has_keys() -> bool:
    """Whether apt can check Debian's own suites here."""
    return has_apt() and _KEYRING.exists()


def mirror() -> str | None:
    """The Debian mirror that this host is set up with, if it is a Debian host."""
    if not has_keys():
        return None
    with tempfile.TemporaryDirectory() as scratch:
        # With no lists, apt prints the address of each source's release file.
        uris = _run("apt-get", "-o", f"Dir::State::Lists={scratch}", "update", "--print-uris")
    for line in uris.splitlines():
        base, _, rest = line.partition(" ")[0].strip("'").partition("/dists/")
        if rest.partition("/")[0] in ("bullseye", "bookworm", SUITE, NEXT_SUITE, "sid", "stable", "testing"):
            if base.rstrip("/").endswith(("/debian", "debian.list")):
                return base
    return None


def unpack(
    packages: list[str], folder: Path, *, dependencies: bool, any_suite: bool = False, suite: str = SUITE
) -> None:
    """Unpacks packages of a Debian suite into `folder`. With `any_suite`, another apt host's own packages will do."""
    source = mirror()
    if source is None and not (any_suite and has_apt()):
        raise Unavailable("this host has no Debian mirror set up")
    with fetching(", ".join(packages)), _private_apt(source, suite, folder) as (apt, archives):
        _run(*apt, "update", "--error-on=any")
        if dependencies:
            _run(*apt, "install", "--download-only", "--no-install-recommends", "--yes", *packages)
        else:
            _run(*apt, "download", *packages, cwd=archives)
        for package in sorted(archives.glob("*.deb")):
            _run("dpkg-deb", "--extract", str(package), str(folder))


@contextmanager
def _private_apt(source: str | None, suite: str, parent: Path) -> Iterator[tuple[list[str], Path]]:
    with tempfile.TemporaryDirectory(dir=parent) as name:
        state = Path(name)
        for folder in ("lists/partial", "cache/archives/partial", "empty"):
            (state / folder).mkdir(parents=True)
        (state / "status").touch()
        # The host's hooks would clean its own package cache and rewrite its own state.
        hooks = ("APT::Update::Pre-Invoke", "APT::Update::Post-Invoke", "APT::Update::Post-Invoke-Success")
        (state / "apt.conf").write_text("".join(f"#clear {hook};\n" for hook in hooks))
        options = {
            "Dir::State": state,
            "Dir::State::Lists": state / "lists",
            "Dir::State::Status": state / "status",
            "Dir::Cache": state / "cache",
            "Debug::NoLocking": "true",
            "APT::Sandbox::User": "root",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
        }
        if source:
            (state / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {source} {suite} main\n")
            options |= {"Dir::Etc::SourceList": state / "sources.list", "Dir::Etc::SourceParts": state / "empty"}
        apt = ["apt-get", "--quiet", "-c", str(state / "apt.conf")]
        yield (
            [*apt, *(word for key, value in options.items() for word in ("-o", f"{key}={value}"))],
            state / "cache/archives",
        )


def _run(*command: str, cwd: Path | None = None) -> str:
    try:
        done = run_while_wanted(command, seconds=1800, cwd=cwd, env=os.environ | {"LC_ALL": "C"})
    except subprocess.TimeoutExpired:
        raise Unavailable(f"{command[0]} took more than 30 minutes. Check the network.") from None
    if done.returncode:
        raise Unavailable(f"{command[0]} failed: {' '.join(done.stderr.splitlines()[-3:])}")
    return done.stdout
