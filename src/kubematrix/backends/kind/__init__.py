"""Clusters that the kind program makes, on Docker or Podman."""

from kubematrix.backends.kind.backend import KindBackend

__all__ = ["KindBackend"]
