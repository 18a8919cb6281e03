"""The image that the tests' pods run, also on hosts that have no Linux busybox of their own."""

import sys
from contextlib import suppress
from pathlib import Path

from kubematrix.backends.kind.engine import Engine, EngineError
from kubematrix.binaries import cache, images
from kubematrix.model.errors import Unavailable

BUSYBOX = (
    "docker.io/library/busybox:1.37.0-musl@sha256:5cec3fc171c87218698e85a52af7087de727372aae264a787b8112901a5b0092"
)


def workload_archive(engine: Engine) -> Path:
    if sys.platform == "linux":
        with suppress(Unavailable):
            return images.workload_archive()
    return (
        cache.entry("workload-image-pulled-1", lambda to: from_image(engine, BUSYBOX, to / "image.tar")) / "image.tar"
    )


def from_image(engine: Engine, source: str, archive: Path) -> None:
    """Makes the workload image from the static /bin/busybox of an image that the engine has or can pull."""
    busybox = ["run", "--rm", "--network=none", "--entrypoint=/bin/busybox", source]
    try:
        applets = engine.run(*busybox, "--list", seconds=600).split()
        program = engine.output(*busybox, "cat", "/bin/busybox")
    except EngineError as error:
        raise Unavailable(f"the tests' image is made from {source}, which is unavailable: {error}.") from None
    images.write_workload(archive, program, applets)
