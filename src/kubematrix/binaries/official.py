"""The Kubernetes project's own downloads, or a mirror with the same layout."""

import os
from pathlib import Path

from kubematrix.binaries import download, host
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.model.versions import Version

DEFAULT_MIRROR = "https://dl.k8s.io"


def github() -> str:
    """GitHub's address, or its mirror's."""
    site = os.environ.get("KUBEMATRIX_GITHUB_MIRROR") or "https://github.com"
    if site == "none":
        raise Unavailable("downloads from GitHub are switched off")
    return site.rstrip("/")


class OfficialDownloads:
    def __init__(self, mirror: str | None = None) -> None:
        self._mirror = (mirror or DEFAULT_MIRROR).rstrip("/")
        self._unreachable: Unavailable | None = None
        if self._mirror != "none" and not self._mirror.startswith(("https://", "http://")):
            raise InputError(f"the mirror {mirror!r} is not an address. Give an https:// or http:// one, or none.")

    def newest(self, line: Version | None = None) -> Version:
        """The newest release of a minor, or of all."""
        text = self._text(f"stable-{line}.txt" if line else "stable.txt")
        try:
            version = Version.parse(text)
        except InputError:
            raise Unavailable(f"{self._mirror} answers with no version. Check the mirror's address.") from None
        if line and not line.covers(version):
            raise Unavailable(f"{self._mirror} offers {version} for {line}. Check the mirror.")
        return version

    def confirm(self, version: Version) -> None:
        self._text(f"{self._path(version, 'kube-apiserver')}.sha256")

    def fetch(self, version: Version, programs: tuple[str, ...], folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for program in programs:
            url = self.url(self._path(version, program))
            sha256 = download.published_sha256(f"{url}.sha256", program)
            download.fetch_file(url, folder / program, sha256, f"{program} {version}")
            (folder / program).chmod(0o755)

    def url(self, path: str) -> str:
        if self._mirror == "none":
            raise download.NotFound("the official downloads are switched off")
        return f"{self._mirror}/release/{path}"

    def _path(self, version: Version, program: str) -> str:
        return f"v{version}/bin/linux/{host.go_arch()}/{program}"

    def _text(self, path: str) -> str:
        # Once the server has proved unreachable, asking for each further minor would only add time-outs.
        if self._unreachable:
            raise self._unreachable
        try:
            return download.fetch_text(self.url(path))
        except download.NotFound:
            raise
        except Unavailable as error:
            self._unreachable = error
            raise
