"""HTTP downloads, with checksums and retries. They honour the proxy variables and SSL_CERT_FILE."""

import hashlib
import http.client
import re
import tarfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import TypeVar

from kubematrix.binaries.progress import cancelled, fetching, stop_if_cancelled
from kubematrix.model.errors import Unavailable

T = TypeVar("T")
ATTEMPTS = 3
SILENCE_SECONDS = 30.0
TOTAL_SECONDS = 1800.0
_TEXT_SECONDS = 120.0
_LONGEST_PAUSE_SECONDS = 60


class NotFound(Unavailable):
    """The server answered, and doesn't have it."""


class TransferFailed(Exception):
    """Worth another attempt, after `retry_after` seconds at the earliest."""

    def __init__(self, cause: str, retry_after: int = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


def with_retries(what: str, attempt: Callable[[], T]) -> T:
    for tried in range(1, ATTEMPTS + 1):
        try:
            return attempt()
        except TransferFailed as error:
            cause = error
        pause = max(0.25 * tried**2, cause.retry_after)
        if tried < ATTEMPTS and (pause > _LONGEST_PAUSE_SECONDS or cancelled.wait(pause)):
            break
    raise Unavailable(f"can't fetch {what}: {cause}. Check the network and any proxy, and run again.")


def fetch_text(url: str) -> str:
    pieces: list[bytes] = []

    def attempt() -> str:
        pieces.clear()
        _transfer(url, pieces.append, None, _TEXT_SECONDS)
        return b"".join(pieces).decode(errors="replace")

    return with_retries(url, attempt)


def published_sha256(url: str, file_name: str) -> str:
    """Reads a lone digest, or this file's line of a SHA256SUMS list."""
    for line in fetch_text(url).splitlines():
        digest, _, name = line.strip().partition(" ")
        if re.fullmatch(r"[0-9a-fA-F]{64}", digest) and PurePosixPath(name.strip(" *")).name in ("", file_name):
            return digest.lower()
    raise Unavailable(f"{url} holds no SHA-256 for {file_name}. Check the mirror's address.")


def fetch_file(url: str, target: Path, sha256: str, label: str) -> None:
    def attempt() -> None:
        with target.open("wb") as file:
            _transfer(url, file.write, label, TOTAL_SECONDS)
        check_sha256(target, sha256)

    with_retries(url, attempt)


def check_sha256(path: Path, expected: str) -> None:
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != expected:
        raise TransferFailed(f"its SHA-256 is {found}, not the published {expected}")


def unpack_programs(archive: Path, programs: list[str], folder: Path) -> None:
    """Copies the named regular files out of a tar archive. No path from the archive is ever used."""
    folder.mkdir(exist_ok=True)
    with tarfile.open(archive) as tar:
        for member in tar:
            name = PurePosixPath(member.name).name
            if name in programs and member.isfile() and (source := tar.extractfile(member)):
                with (folder / name).open("wb") as file:
                    while piece := source.read(1 << 20):
                        stop_if_cancelled()
                        file.write(piece)
                (folder / name).chmod(0o755)
    if missing := [name for name in programs if not (folder / name).exists()]:
        raise Unavailable(f"{archive.name} lacks {', '.join(missing)}. Check the mirror's address.")


def _transfer(url: str, write: Callable[[bytes], object], label: str | None, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    try:
        # A new opener, because urlopen's shared one reads the proxy variables only once.
        response = urllib.request.build_opener().open(url, timeout=SILENCE_SECONDS)
    except urllib.error.HTTPError as error:
        error.close()
        if error.code in (403, 404, 410):
            raise NotFound(f"{url} answers {error.code}") from None
        if (delay := error.headers.get("Retry-After", "")).isdecimal():
            raise TransferFailed(f"the server answers {error.code}, and asks to wait {delay} s", int(delay)) from None
        raise TransferFailed(f"the server answers {error.code}") from None
    except (OSError, http.client.HTTPException) as error:
        raise TransferFailed(str(getattr(error, "reason", error))) from None

    def copy(advance: Callable[[int], None]) -> None:
        received = 0
        while True:
            try:
                piece = response.read1(1 << 20)
            except (OSError, http.client.HTTPException) as error:
                raise TransferFailed(f"the transfer was cut short ({error})") from None
            if not piece:
                break
            if time.monotonic() > deadline:
                raise TransferFailed(f"it takes more than {seconds:.0f} s")
            write(piece)
            advance(len(piece))
            received += len(piece)
        if size and received < size:
            raise TransferFailed(f"it was cut off after {received} of {size} bytes")

    with response:
        size = int(response.headers.get("Content-Length") or 0)
        if label is None:
            copy(lambda _: None)
        else:
            with fetching(label, size or None) as advance:
                copy(advance)
