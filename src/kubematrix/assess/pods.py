"""The pods that run, or would, reduced to what budgets and webhooks look at."""

from typing import Any, NamedTuple

from kubematrix.client.reply import Object, dig, has_condition
from kubematrix.manifests import Manifest
from kubematrix.model.shapes import mapping, mappings

_REPLICATED = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController")


class Pods(NamedTuple):
    """One live pod, or all of one workload of a manifest."""

    namespace: str
    labels: dict[str, Any]
    replicas: int = 1
    is_evicted: bool = True
    """By a drain."""
    is_ready: bool = True
    node: str | None = None
    workload: tuple[str, str] | None = None
    """Its kind and name. None for a live pod."""
    origin: str = ""
    is_pending: bool = False
    """No budget keeps such a pod from being evicted."""


def pods_of(manifest: Manifest, namespace: str) -> Pods | None:
    body = manifest.body
    if manifest.kind == "Pod" and manifest.is_stored:
        if has_ended(manifest) or dig(body, "metadata.deletionTimestamp"):
            return None
        node, labels = str(dig(body, "spec.nodeName", "")), mapping(manifest.metadata.get("labels"))
        is_evicted = controller_of(manifest).get("kind") not in ("DaemonSet", "Node")
        is_pending = not node or dig(body, "status.phase") == "Pending"
        return Pods(namespace, labels, 1, is_evicted, has_condition(body, "Ready"), node, is_pending=is_pending)
    if manifest.is_stored or manifest.kind not in (*_REPLICATED, "DaemonSet", "Pod"):
        return None
    labels = mapping(dig(body, "metadata.labels" if manifest.kind == "Pod" else "spec.template.metadata.labels"))
    replicas = 2 if manifest.kind == "DaemonSet" else dig(body, "spec.replicas", 1)
    if not isinstance(replicas, int) or not replicas:
        return None
    workload = manifest.kind, manifest.name
    return Pods(namespace, labels, replicas, manifest.kind != "DaemonSet", workload=workload, origin=manifest.origin)


def beside(manifest: Manifest, pods: list[Pods]) -> list[Pods]:
    """Those that would run in one cluster with this object. Another overlay's would not."""
    near = [one for one in pods if (one.workload is None) == manifest.is_stored and may_meet(one, manifest)]
    # Of two forms of one workload, the later replaces the earlier.
    return list({(one.namespace, one.workload or id(one)): one for one in near}.values())


def may_meet(one: Pods | Manifest, other: Manifest) -> bool:
    return one.origin == other.origin or not (one.origin and other.origin)


def controller_of(manifest: Manifest) -> Object:
    owners = manifest.metadata.get("ownerReferences")
    return next((one for one in mappings(owners) if one.get("controller")), {})


def has_ended(manifest: Manifest) -> bool:
    if manifest.kind == "Job":
        return any(has_condition(manifest.body, end) for end in ("Complete", "Failed"))
    return manifest.kind == "Pod" and dig(manifest.body, "status.phase") in ("Succeeded", "Failed")
