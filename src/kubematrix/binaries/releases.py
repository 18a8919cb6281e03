"""Kubernetes releases: which are available, and their programs."""

import os
import subprocess
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from kubematrix import process
from kubematrix.binaries import cache, conda
from kubematrix.binaries.download import NotFound
from kubematrix.binaries.official import OfficialDownloads
from kubematrix.model.errors import InputError, NoSuchRelease, Unavailable
from kubematrix.model.versions import OLDEST, Version

# As conda-forge packages them. A control plane alone then needs a third of the download.
PARTS = {
    "server": ("kube-apiserver", "kube-controller-manager", "kube-scheduler"),
    "node": ("kubelet", "kube-proxy", "kubeadm"),
    "client": ("kubectl",),
}
_PART_OF = {program: part for part, programs in PARTS.items() for program in programs}


class Releases:
    """Takes a release from the cache, else from conda-forge, else from the official downloads."""

    def __init__(self, mirror: str | None = None) -> None:
        self.official = OfficialDownloads(mirror or os.environ.get("KUBEMATRIX_MIRROR"))
        self._listing_failure = ""

    def listed(self) -> list[Version]:
        """The releases that the cache or conda-forge has, oldest first."""
        cached = [name.removeprefix("kubernetes-server-") for name in cache.names("kubernetes-server-")]
        return sorted({*map(Version.parse, cached), *self._on_conda})

    def minors(self) -> list[Version]:
        """Every minor from the oldest that can be tested to the newest that any source has."""
        newest = max([OLDEST, *(release for release in self.listed() if not release.suffix)])  # an alpha is not out
        with suppress(Unavailable):
            newest = max(newest, self.official.newest())
        return [Version(1, minor) for minor in range(OLDEST.minor, newest.minor + 1)]

    def resolve(self, wanted: Version) -> Version:
        """The exact release that `wanted` stands for."""
        listed = self.listed()
        found = [release for release in listed if wanted.covers(release) and release.suffix == wanted.suffix]
        if found and (wanted.patch is not None or found[-1] in self._on_conda):
            return found[-1]
        try:
            if wanted.patch is None:
                return self.official.newest(wanted)
            self.official.confirm(wanted)
        except Unavailable as error:
            if found:
                return found[-1]
            choices = ", ".join(map(str, listed)) or "none"
            raise (NoSuchRelease if isinstance(error, NotFound) and not self._listing_failure else Unavailable)(
                f"Kubernetes {wanted} is unavailable: {self._listing_failure or 'conda-forge lacks it'}, "
                f"and {str(error).rstrip('.')}.\nThese releases are available: {choices}"
            ) from None
        return wanted

    def program(self, version: Version, name: str) -> Path:
        """One of a release's programs, fetched if need be."""
        if name not in _PART_OF:
            raise InputError(f"{name!r} is not a program of a release. The choices are: {', '.join(_PART_OF)}")
        part = _PART_OF[name]

        def fill(folder: Path) -> None:
            try:
                conda.unpack(conda.package(f"kubernetes-{part}", str(version)), folder)
            except Unavailable as conda_failure:
                try:
                    self.official.fetch(version, PARTS[part], folder / "bin")
                except Unavailable as error:
                    causes = f"{str(conda_failure).rstrip('.')}; and {str(error).rstrip('.')}"
                    raise Unavailable(f"{name} {version} is unavailable: {causes}.") from None

        return cache.entry(f"kubernetes-{part}-{version}", fill) / "bin" / name

    @cached_property
    def _on_conda(self) -> list[Version]:
        try:
            with_nodes = {package.version for package in conda.packages("kubernetes-node")}
            packages = [package for package in conda.packages("kubernetes-server") if package.version in with_nodes]
        except Unavailable as error:
            self._listing_failure = str(error).rstrip(".")
            return []
        versions = []
        for package in packages:
            with suppress(InputError):
                versions.append(Version.parse(package.version))
        return [version for version in versions if version >= OLDEST]


class OwnBuild(Releases):
    """The programs in a directory of the user's: --k8s-binaries."""

    def __init__(self, folder: Path) -> None:
        super().__init__("none")
        self._folder = folder.resolve()

    @cached_property
    def version(self) -> Version:
        apiserver = self._file("kube-apiserver")
        try:
            output = process.run([apiserver, "--version"], seconds=60).stdout
            return Version.parse((output.split() or [""])[-1])
        except (OSError, subprocess.TimeoutExpired, InputError) as error:
            raise InputError(
                f"{apiserver} --version names no version ({error}). Is it built for this machine?"
            ) from None

    def listed(self) -> list[Version]:
        return [self.version]

    def minors(self) -> list[Version]:
        return [self.version.line]

    def resolve(self, wanted: Version) -> Version:
        if not wanted.covers(self.version):
            raise InputError(f"{self._folder} holds Kubernetes {self.version}, not {wanted}. Leave out --k8s-version.")
        return self.version

    def program(self, version: Version, name: str) -> Path:
        return self._file(name)

    def _file(self, name: str) -> Path:
        path = self._folder / name
        if not (path.is_file() and os.access(path, os.X_OK)):
            raise Unavailable(f"{self._folder} has no program {name}. Point --k8s-binaries at a whole build.")
        return path


def releases_for(binaries: str | None, mirror: str | None) -> Releases:
    return OwnBuild(Path(binaries)) if binaries else Releases(mirror)
