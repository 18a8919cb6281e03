"""The kind program: the one on PATH if it is new enough, else one fetched into the cache."""

import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from kubematrix import process
from kubematrix.backends.kind.published import releases_page
from kubematrix.binaries import cache, conda, download, host
from kubematrix.model.errors import Unavailable
from kubematrix.model.versions import Version

_FILE = "kind.exe" if sys.platform == "win32" else "kind"


def kind_program(needed: Version) -> Path:
    if (installed := shutil.which("kind")) and (found := _version_of(installed)) and found >= needed:
        return Path(installed)

    def fill(folder: Path) -> None:
        try:
            conda.unpack(conda.package("kubernetes-kind", str(needed), host.go_os()), folder)
        except Unavailable as conda_failure:
            try:
                _from_github(needed, folder / "bin" / _FILE)
            except Unavailable as error:
                causes = f"{str(conda_failure).rstrip('.')}; and {str(error).rstrip('.')}"
                raise Unavailable(f"kind {needed} is unavailable: {causes}. Put it, or a later one, on PATH.") from None

    return cache.entry(f"kind-{needed}", fill) / "bin" / _FILE


def _version_of(program: str) -> Version | None:
    with suppress(OSError, subprocess.TimeoutExpired):
        done = process.run([program, "version"], seconds=60)
        if match := re.match(r"kind v(\d{1,3}\.\d{1,3}\.\d{1,3})", done.stdout):
            return Version.parse(match[1])
    return None


def _from_github(version: Version, target: Path) -> None:
    name = f"kind-{host.go_os()}-{host.go_arch()}"
    url = f"{releases_page()}/download/v{version}/{name}"
    target.parent.mkdir(exist_ok=True)
    download.fetch_file(url, target, download.published_sha256(f"{url}.sha256sum", name), f"kind {version}")
    target.chmod(0o755)
