"""Small images that a test makes itself."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from kubematrix.binaries import images
from kubematrix.testing import Cluster

__all__ = ["load_files_as_image"]


def load_files_as_image(cluster: Cluster, name: str, files: Mapping[str, bytes]) -> None:
    """Puts an image that holds only these files on every node."""
    with tempfile.TemporaryDirectory() as folder:
        images.write_archive(archive := Path(folder, "image.tar"), [name], [images.layer(dict(files))], {})
        cluster.load_image(archive)
