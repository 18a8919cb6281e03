"""A gitRepo volume whose repository is a path that doesn't exist."""

from .volumes import mount_failures, mounting

DISABLED = "git-repo volume plugin has been disabled"


def mount_failure(namespace):
    """The pod, and why the kubelet can't mount its volume."""
    pod = namespace.create(namespace.pod("git", "true", **mounting({"gitRepo": {"repository": "/kubematrix/none"}})))
    return pod, mount_failures(namespace, "git")
