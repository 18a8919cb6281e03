"""Turns charts and kustomizations into manifests, with the real programs."""

from collections.abc import Iterable
from pathlib import Path

from kubematrix.manifests import Reading, read
from kubematrix.rendering import kustomize


def read_rendered(paths: Iterable[str | Path]) -> Reading:
    """As `read`, with kustomizations built. Charts are only listed, as they depend on the version."""
    reading = read(paths, for_rendering=True)
    for folder in reading.kustomizations:
        reading.add(kustomize.build(folder))
    return reading
