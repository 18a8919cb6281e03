"""Waits until the workloads are as their owners want them, and stay so."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator

from kubematrix.client.api import Api
from kubematrix.client.discovery import Resource
from kubematrix.client.reply import Object, condition, dig, has_condition
from kubematrix.client.waiting import poll
from kubematrix.model.deadlines import scaled
from kubematrix.upgrade import volumes
from kubematrix.upgrade.snapshot import EVENTS, PODS, everything, has_ended, title_of

_STEADY_SECONDS = 2
_WORKLOADS = [
    *(Resource("apps/v1", kind, f"{kind.lower()}s", True) for kind in ("Deployment", "StatefulSet", "DaemonSet")),
    Resource("apps/v1", "ReplicaSet", "replicasets", True),
    Resource("v1", "ReplicationController", "replicationcontrollers", True),
]


def settle(api: Api, seconds: float, watchdog: Callable[[], None], *, first: bool = False) -> dict[str, str]:
    """Returns what is still unsettled at the deadline, each with why. A calm that began before it must still last.

    `first` has no effect. It is there for callers of release 0.1.0.
    """
    began = calm_since = time.monotonic()

    def look() -> dict[str, str]:
        volumes.provide(api)
        return dict(_obstacles(api))

    def decided(obstacles: dict[str, str]) -> bool:
        nonlocal calm_since
        if obstacles:
            calm_since = time.monotonic()
            return calm_since - began >= scaled(seconds)
        return time.monotonic() - calm_since >= _STEADY_SECONDS

    obstacles = poll("the workloads to settle", look, decided, seconds=math.inf, watchdog=watchdog, longest_pause=0.5)
    watchdog()  # a short wait never asks it, and the status that a dead component left looks calm
    return _with_events(api, obstacles)


def is_observed(workload: Object) -> bool:
    return bool(dig(workload, "status.observedGeneration", 0) >= workload["metadata"]["generation"])


def _obstacles(api: Api) -> Iterator[tuple[str, str]]:
    for resource in _WORKLOADS:
        for workload in everything(api, resource):
            if why := _of_workload(resource.kind, workload):
                yield title_of(resource.kind, workload), why
    for pod in everything(api, PODS):
        if why := _of_pod(pod):
            yield title_of("Pod", pod), why


def _of_workload(kind: str, workload: Object) -> str | None:
    status = workload.get("status") or {}
    if not is_observed(workload):
        return "its controller has not seen it yet"
    if dig(workload, "spec.paused"):
        return None
    if kind == "DaemonSet":
        wanted, ready = status.get("desiredNumberScheduled", 0), status.get("numberReady", 0)
    else:
        wanted, ready = dig(workload, "spec.replicas", 1), status.get("readyReplicas", 0)
    if ready != wanted:
        return f"{ready} of {wanted} pods are ready. {condition(workload, 'ReplicaFailure').get('message', '')}".strip()
    if kind == "Deployment" and status.get("updatedReplicas", 0) != wanted:
        return "it is rolling"
    return None


def _of_pod(pod: Object) -> str | None:
    if dig(pod, "metadata.deletionTimestamp"):
        return "it is terminating"
    if has_ended(pod) or has_condition(pod, "Ready"):
        return None
    statuses = [*dig(pod, "status.initContainerStatuses", []), *dig(pod, "status.containerStatuses", [])]
    causes = [dig(status, "state.waiting") for status in statuses] + [condition(pod, "PodScheduled")]
    cause: Object = next((cause for cause in causes if cause and cause.get("reason")), {})
    return ": ".join(filter(None, ["it is not ready", cause.get("reason"), cause.get("message")]))


def _with_events(api: Api, obstacles: dict[str, str]) -> dict[str, str]:
    """A status says "ContainerCreating", and only an event says why."""
    warnings = (event for event in everything(api, EVENTS) if event.get("type") == "Warning") if obstacles else ()
    said: dict[str, dict[str, str]] = defaultdict(dict)
    for event in sorted(warnings, key=lambda event: event.get("lastTimestamp") or ""):
        about = event["involvedObject"]
        said[title_of(about.get("kind", ""), {"metadata": {"name": ""} | about})][event["reason"]] = event["message"]
    return {
        name: "; ".join([why, *(f"{reason}: {text}" for reason, text in said[name].items() if text not in why)])
        for name, why in obstacles.items()
    }
