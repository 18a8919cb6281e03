"""Turns charts and kustomizations into manifests, with the real programs."""

from collections.abc import Iterable
from pathlib import Path

from kubematrix.manifests import Reading, read
from kubematrix.model.errors import InputError
from kubematrix.rendering import kustomize


def read_rendered(paths: Iterable[str | Path]) -> Reading:
    """As `read`, with kustomizations built. Charts are only listed, as they depend on the version.

    Raises InputError if the input is past a limit of size.
    """
    reading = read(paths, for_rendering=True)
    if reading.oversized:
        raise InputError(str(reading.oversized[0]))
    for folder in reading.kustomizations:
        reading.add(kustomize.build(folder))
    return reading
