"""The archives that the Kubernetes project publishes for a release."""

import os
import tarfile
from pathlib import Path, PurePosixPath
from typing import Literal

from kubematrix.binaries import cache, download, host
from kubematrix.binaries.official import OfficialDownloads
from kubematrix.model.errors import NotRun, Unavailable
from kubematrix.testing import Cluster

__all__ = ["programs_in", "release_archive", "unpack"]

_NEED = "needs the release's official archive"


def release_archive(cluster: Cluster, part: Literal["server", "node"]) -> Path:
    """The checked, cached archive of the cluster's release. Where it is unavailable, the test is `not-run`."""
    version, name = cluster.version, f"kubernetes-{part}-linux-{host.go_arch()}.tar.gz"
    if version.suffix and not version.suffix.startswith(("-alpha.", "-beta.", "-rc.")):
        raise NotRun(f"{_NEED}: {version} is a vendor's build, which may ship any subset of the programs.")
    official = OfficialDownloads(cluster.mirror or os.environ.get("KUBEMATRIX_MIRROR"))
    try:
        url = official.url(f"v{version}/{name}")

        def fill(folder: Path) -> None:
            sha256 = download.published_sha256(f"{url}.sha256", name)
            download.fetch_file(url, folder / name, sha256, f"{name} {version}")

        return cache.entry(f"{part}-archive-{version}", fill) / name
    except Unavailable as error:
        raise NotRun(f"{_NEED}: {str(error).rstrip('.')}. Name a mirror that has it with --k8s-mirror.") from None


def programs_in(archive: Path) -> set[str]:
    """The names in the archive's bin directory: executables, image archives and their tags."""
    with tarfile.open(archive) as tar:
        return {path.name for path in map(PurePosixPath, tar.getnames()) if path.parent.name == "bin"}


def unpack(archive: Path, names: list[str], folder: Path) -> None:
    """Copies these files of the archive into `folder`, as executables."""
    download.unpack_programs(archive, names, folder)
