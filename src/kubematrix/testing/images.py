"""Gets an image of the user's as an archive."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kubematrix import process
from kubematrix.model.errors import InputError

_REFERENCE = re.compile(r"\w[\w.:/@-]*")
_SAVE_SECONDS = 600


@contextmanager
def archive_of(image: str | Path) -> Iterator[Path]:
    """`image` is an archive already, or the name of an image in the local Docker or Podman."""
    if Path(image).is_file():
        yield Path(image)
        return
    if isinstance(image, Path) or image.endswith((".tar", ".tar.gz", ".tgz")) or not _REFERENCE.fullmatch(image):
        raise InputError(f"there is no image archive {image}. Make it with `docker save`.")
    causes = []
    with tempfile.TemporaryDirectory() as folder:
        for engine in filter(shutil.which, ("docker", "podman")):
            archive = Path(folder, f"{engine}.tar")
            command = [engine, "save", "-o", str(archive), image]
            try:
                saved = process.run(command, seconds=_SAVE_SECONDS)
            except subprocess.TimeoutExpired:
                raise InputError(f"{engine} did not save {image} in {_SAVE_SECONDS} s. Is it stuck?") from None
            if saved.returncode == 0:
                yield archive
                return
            causes.append(f"{engine} says: {saved.stderr.strip()}")
    cause = "; ".join(causes) or "neither docker nor podman is installed"
    raise InputError(f"the image {image} can't be saved: {cause}. Build it first, or name an archive.")
