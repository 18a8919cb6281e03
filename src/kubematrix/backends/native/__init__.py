"""A release's real binaries as plain processes in private namespaces. No container engine is needed."""

from kubematrix.backends.native.backend import NativeBackend

__all__ = ["NativeBackend"]
