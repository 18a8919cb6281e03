"""A Deployment's strategy, and the sizes of its ReplicaSets."""

from .states import Watch


def rolling(surge, unavailable):
    return {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}


def watch_sizes(namespace):
    """A state holds each ReplicaSet's version and size."""
    return Watch(namespace, "ReplicaSet", lambda one: (one["metadata"]["labels"]["version"], one["spec"]["replicas"]))


def wait_sizes(sizes, wanted):
    sizes.wait(f"ReplicaSets of the sizes {wanted}, by version", lambda state: dict(state) == wanted)
