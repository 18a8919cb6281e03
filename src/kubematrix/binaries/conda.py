"""Packages from conda-forge, through py-rattler. KUBEMATRIX_CONDA_CHANNEL names a mirror, or is "none"."""

import asyncio
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from kubematrix.binaries import download, host
from kubematrix.binaries.children import run_while_wanted
from kubematrix.binaries.progress import fetching, stop_if_cancelled
from kubematrix.files import cache_folder, write_atomically
from kubematrix.model.errors import Unavailable

_LISTING_SECONDS = 24 * 3600
_EXTRACT = """
import sys
from rattler.package_streaming import extract, extract_tar_bz2
archive, tree = sys.argv[1:]
extract(archive, tree) if archive.endswith(".conda") else extract_tar_bz2(open(archive, "rb"), tree)
"""


class Package(msgspec.Struct, frozen=True):
    name: str
    version: str
    url: str
    sha256: str
    size: int


def packages(name: str, system: str = "linux") -> list[Package]:
    """The newest build of each version, oldest first. Listed once a day; an old list serves when offline."""
    channel = os.environ.get("KUBEMATRIX_CONDA_CHANNEL") or "conda-forge"
    if channel == "none":
        return []
    subdir = host.conda_subdir(system)
    listing = cache_folder("listings") / f"{name}-{subdir}-{hashlib.sha256(channel.encode()).hexdigest()[:8]}.json"
    try:
        stored = msgspec.json.decode(listing.read_bytes(), type=list[Package])
    except (OSError, msgspec.DecodeError):
        stored = None
    if stored is not None and time.time() - listing.stat().st_mtime < _LISTING_SECONDS:
        return stored
    try:
        found = _query(channel, subdir, name)
    except Unavailable:
        if stored is None:
            raise
        found = stored
    try:
        write_atomically(listing, msgspec.json.encode(found))
    except OSError as error:
        raise Unavailable(f"can't write {listing}: {error.strerror}. Free some space.") from None
    return found


def package(name: str, version: str | None = None, system: str = "linux") -> Package:
    """This version of a package, or its newest."""
    matches = [found for found in packages(name, system) if version in (None, found.version)]
    if not matches:
        raise download.NotFound(f"conda-forge has no {name} {version or ''}".rstrip() + " for this machine")
    return matches[-1]


def unpack(wanted: Package, folder: Path, keep: tuple[str, ...] = ("bin/*",)) -> None:
    """Fetches a package, checks it, and moves the files that match `keep` into `folder`."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        archive, tree = Path(scratch, wanted.url.rpartition("/")[2]), Path(scratch, "tree")
        download.with_retries(f"{wanted.name} {wanted.version}", lambda: _download(wanted, archive))
        _extract(archive, tree)
        for path in [path for pattern in keep for path in tree.glob(pattern)]:
            if not path.resolve().is_relative_to(tree.resolve()):
                raise Unavailable(f"{wanted.url} has a link that leads out of it. Check the channel's address.")
            target = folder / path.relative_to(tree)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)


def relocate(program: Path, prefix: str) -> None:
    """Makes a program look for its libraries in `prefix`/lib, where its build left a placeholder."""

    def replace(match: re.Match[bytes]) -> bytes:
        return f"{prefix}/lib".encode().ljust(len(match[0]), b"\0")

    program.write_bytes(re.sub(rb"(?<=\0)/[\w/.-]+_placehold_placehold\w*/lib(?=[:\0])", replace, program.read_bytes()))


def _extract(archive: Path, tree: Path) -> None:
    """In a process of its own, as nothing can interrupt py-rattler, and a .tar.bz2 can take it a minute."""
    try:
        done = run_while_wanted([sys.executable, "-P", "-c", _EXTRACT, archive, tree], seconds=download.TOTAL_SECONDS)
    except subprocess.TimeoutExpired:
        raise OSError("unpacking took too long") from None
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2].partition(": ")[2]
        raise OSError(f"unpacking failed ({cause or f'status {done.returncode}'})")


def _query(channel: str, subdir: str, name: str) -> list[Package]:
    from rattler import Gateway

    async def query() -> list[Package]:
        gateway = Gateway(cache_dir=cache_folder("listings", "repodata"))
        async with asyncio.timeout(120):
            found = await gateway.query([channel], [subdir], [name], recursive=False)  # type: ignore[list-item]
        records = sorted((record for source in found for record in source), key=lambda r: (r.version, r.build_number))
        newest = {
            str(record.version): Package(name, str(record.version), record.url, record.sha256.hex(), record.size or 0)
            for record in records
            if record.sha256
        }
        return list(newest.values())

    try:
        return asyncio.run(query())
    except Exception as error:
        cause = str(error).partition("\n")[0] or "no answer"
        raise Unavailable(f"can't list {name} on conda-forge: {cause}. Check the network and any proxy.") from None


class _Writer:
    """Keeps a local failure, such as a full disk, apart from the transfer's own."""

    def __init__(self, write: Callable[[bytes], int], advance: Callable[[int], None]) -> None:
        self._write, self._advance = write, advance
        self.last_piece = time.monotonic()
        self.failure: OSError | None = None

    def write(self, piece: bytes) -> int:
        self.last_piece = time.monotonic()
        try:
            self._advance(len(piece))
            return self._write(piece)
        except OSError as error:
            self.failure = error
            raise


def _download(wanted: Package, archive: Path) -> None:
    from rattler import Client
    from rattler.package_streaming import download_to_writer

    async def transfer(writer: _Writer) -> None:
        task = asyncio.ensure_future(download_to_writer(Client(), wanted.url, writer))
        async with asyncio.timeout(download.TOTAL_SECONDS):
            while not (await asyncio.wait([task], timeout=0.5))[0]:
                stop_if_cancelled()
                writer_silence = time.monotonic() - writer.last_piece
                if writer_silence > 4 * download.SILENCE_SECONDS:
                    raise TimeoutError(f"nothing arrived for {writer_silence:.0f} s")
        task.result()

    with archive.open("wb") as file, fetching(f"{wanted.name} {wanted.version}", wanted.size) as advance:
        writer = _Writer(file.write, advance)
        try:
            asyncio.run(transfer(writer))
        except Exception as error:
            if writer.failure:
                raise writer.failure from None
            if re.match(r"HTTP status client error \((403|404|410) ", str(error)):  # the rest quotes the URL
                raise download.NotFound(
                    f"conda-forge lists {wanted.name} {wanted.version}, but doesn't serve it"
                ) from None
            raise download.TransferFailed(str(error).partition("\n")[0] or "timed out") from None
    download.check_sha256(archive, wanted.sha256)
