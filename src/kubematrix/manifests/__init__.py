"""Reads users' manifests as kubectl does, and remembers the line of every field."""

from kubematrix.manifests.objects import FieldPath, Manifest, Reading, Remark
from kubematrix.manifests.sources import read

__all__ = ["FieldPath", "Manifest", "Reading", "Remark", "read"]
