"""The cluster that a kubeconfig names. It may be production, so we make little and leave nothing."""

from kubematrix.backends.existing.backend import ExistingBackend

__all__ = ["ExistingBackend"]
