"""Small images that a test makes itself."""

import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path

from kubematrix.binaries import images
from kubematrix.testing import Cluster

__all__ = ["load_busybox_with", "load_files_as_image"]


def load_files_as_image(cluster: Cluster, name: str, files: Mapping[str, bytes]) -> None:
    """Puts an image that holds only these files on every node."""
    with tempfile.TemporaryDirectory() as folder:
        images.write_archive(archive := Path(folder, "image.tar"), [name], [images.layer(dict(files))], {})
        cluster.load_image(archive)


def load_busybox_with(cluster: Cluster, name: str, files: Mapping[str, bytes]) -> None:
    """Puts an image on every node that holds these files, and a shell with busybox's programs."""
    with tarfile.open(images.workload_archive()) as workload:
        base = [workload.extractfile(member) for member in workload if member.name.endswith(".tar")]
        layers = [*(layer.read() for layer in base if layer), images.layer(dict(files))]
    with tempfile.TemporaryDirectory() as folder:
        images.write_archive(archive := Path(folder, "image.tar"), [name], layers, {"Env": ["PATH=/bin"]})
        cluster.load_image(archive)
